package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Ports;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Today's code opens the data directory of release 0.1.0, finds all of it, and carries on. The expectations share nothing
 * with {@link FixtureWriter}, which moves on with the code. They stay as they are.
 */
@Tag("heavy")
class FirstReleaseTest {
    private static final TopicPartition JOBS = new TopicPartition("jobs", 0);

    /** What a {@code read_committed} consumer gets of each topic and view. */
    private static final Map<String, List<String>> RECORDS = Map.ofEntries(
            entry(
                    "codecs",
                    List.of(
                            "0 key=none",
                            "1 key=gzip",
                            "2 key=snappy",
                            "3 key=lz4",
                            "4 key=zstd",
                            "5 seal=new segment")),
            entry("compacted", List.of("1 b=1", "3 a=2", "4 c=null", "5 seal=new segment")),
            entry("trimmed", List.of("3 t3")),
            entry("page-cache", List.of("0 early", "1 late")),
            entry("epochs", List.of("0 first", "1 second", "2 led by 3", "3 led by 2 again")),
            entry("journal", List.of("0 in the segment", "1 only in the journal")),
            entry("idempotent", List.of("0 i0", "1 i1")),
            entry("aborted", List.of("128 committed", "130 seal=new segment")),
            entry("transfers", List.of("0 older", "2 committed")),
            entry("eu", List.of("0 {\"amount\":50} tag:de", "2 {\"amount\":150} tag:fr", "4 {\"amount\":70} tag:de")),
            entry("large", List.of("2 {\"amount\":150} tag:fr", "3 {\"amount\":200} tag:us")));

    private static final Map<String, Long> END_OFFSETS = Map.of(
            "codecs",
            6L,
            "compacted",
            6L,
            "trimmed",
            4L,
            "page-cache",
            2L,
            "epochs",
            4L,
            "journal",
            2L,
            "aborted",
            133L);

    @Test
    void opensWholeAndCarriesOn() throws Exception {
        try (var ports = new Ports();
                var node = new HeadraceBroker(Map.of(), HeadraceBroker.TEST_JVM)) {
            Archive.reservePeerPort(ports);
            Path beside = Objects.requireNonNull(node.dataDirectory().getParent());
            node.addOptions("--cluster-name", "fixture", "--rack", "east");
            Archive.of("0.1.0").unpack(beside);
            node.verifyStorage().requireSuccess();

            var records = new HashMap<>(RECORDS);
            node.restart();
            try (var user = new Superuser(node, "admin-password")) {
                new FirstReleaseMetadata(user).check(node, beside);
                assertThat(read(user)).isEqualTo(records);
                checkBatches(user);
                checkGroups(user, new OffsetAndMetadata(3, "three"));

                retryAndGoOn(user, records);
                commitTheOpenTransaction(user, records);
                carryOnInClaimedGroups(user);
                END_OFFSETS.forEach((topic, end) -> {
                    user.topic(topic)
                            .append(0, MemoryRecords.withRecords(Compression.NONE, WireTopic.record("new", "today")));
                    add(records, topic, end + " new=today");
                });
            }

            assertThat(node.stop()).isZero();
            node.restart();
            try (var user = new Superuser(node, "admin-password")) {
                new FirstReleaseMetadata(user).check(node, beside);
                assertThat(read(user)).isEqualTo(records);
                checkGroups(user, new OffsetAndMetadata(4, "four"));
            }
        }
    }

    private static void add(Map<String, List<String>> records, String topic, String record) {
        records.merge(
                topic,
                List.of(record),
                (old, more) -> Stream.concat(old.stream(), more.stream()).toList());
    }

    private static Map<String, List<String>> read(Superuser user) {
        var partitions = RECORDS.keySet().stream()
                .map(topic -> new TopicPartition(topic, 0))
                .toList();
        var read = new HashMap<String, List<String>>();
        try (var consumer = user.consumer(Map.of(
                "isolation.level", "read_committed", "auto.offset.reset", "earliest", "fetch.max.wait.ms", "20"))) {
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            eventually("the end of every topic").until(() -> {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> add(read, record.topic(), shown(record)));
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
        }
        return read;
    }

    private static String shown(ConsumerRecord<String, String> record) {
        var text = new StringBuilder(
                record.offset() + " " + (record.key() == null ? "" : record.key() + "=") + record.value());
        record.headers().forEach(header -> text.append(" " + header.key() + ":" + new String(header.value(), UTF_8)));
        return text.toString();
    }

    private static void checkBatches(Superuser user) throws Exception {
        assertThat(user.topic("codecs").batches(0))
                .map(batch -> batch.compressionType().name)
                .containsExactly("none", "gzip", "snappy", "lz4", "zstd", "none");
        var codecs = new TopicPartition("codecs", 0);
        var byTime = user.admin.listOffsets(Map.of(codecs, OffsetSpec.forTimestamp(1_600_000_002_500L)));
        assertThat(byTime.partitionResult(codecs).get().offset()).isEqualTo(3);

        assertThat(user.topic("epochs").batches(0))
                .map(batch -> endOfEpoch(user, batch.partitionLeaderEpoch()))
                .containsExactly(2L, 3L, 4L);
    }

    private static long endOfEpoch(Superuser user, int epoch) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(-1);
        var partition = new OffsetForLeaderEpochRequestData.OffsetForLeaderPartition().setLeaderEpoch(epoch);
        request.topics()
                .add(new OffsetForLeaderEpochRequestData.OffsetForLeaderTopic()
                        .setTopic("epochs")
                        .setPartitions(List.of(partition)));
        return user.wire
                .call(request, 4, OffsetForLeaderEpochResponseData.class)
                .topics()
                .find("epochs")
                .partitions()
                .get(0)
                .endOffset();
    }

    private static void checkGroups(Superuser user, OffsetAndMetadata ofRelay) throws Exception {
        Map<String, OffsetAndMetadata> offsets = Map.of(
                "classic",
                new OffsetAndMetadata(1, "one"),
                "assigned",
                new OffsetAndMetadata(2, "two"),
                "relay",
                ofRelay);
        for (var group : offsets.entrySet()) {
            assertThat(user.admin
                            .listConsumerGroupOffsets(group.getKey())
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .isEqualTo(Map.of(JOBS, group.getValue()));
        }
        var described = user.admin
                .describeConsumerGroups(List.of("classic", "assigned"))
                .all()
                .get();
        assertThat(described.values())
                .flatMap(group -> group.members().stream()
                        .map(member -> "%s %s %s %s"
                                .formatted(
                                        group.type(),
                                        group.groupState(),
                                        member.clientId(),
                                        member.assignment().topicPartitions()))
                        .toList())
                .containsExactlyInAnyOrder(
                        "Classic Stable classic-client [jobs-0]", "Consumer Stable assigned-client [jobs-0]");
        user.expect("/groups/claimed/partitions", """
                {'state': 'open', 'members': [{'member': 'a'}],
                 'partitions': [{'topic': 'jobs', 'partition': 0, 'holder': 'a', 'committedOffset': 5}]}""");
    }

    /** The partition still knows its producer, and no producer id is handed out twice. */
    private static void retryAndGoOn(Superuser user, Map<String, List<String>> records) {
        WireTopic topic = user.topic("idempotent");
        long producerId = topic.batches(0).get(0).producerId();
        IntFunction<MemoryRecords> batch = sequence -> MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) 0, sequence, WireTopic.record(null, "i" + sequence));

        assertThat(topic.append(0, batch.apply(1))).as("the offset of a retry").isEqualTo(1);
        assertThat(topic.append(0, batch.apply(2))).isEqualTo(2);
        add(records, "idempotent", "2 i2");

        long newId = topic.newProducerId();
        assertThat(user.topic("transfers").batches(0)).allMatch(stored -> stored.producerId() < newId);
    }

    private static void commitTheOpenTransaction(Superuser user, Map<String, List<String>> records) throws Exception {
        var known = user.admin.describeTransactions(List.of("aborter", "older", "open"));
        assertThat(known.description("aborter").get().state()).isEqualTo(TransactionState.COMPLETE_ABORT);
        assertThat(known.description("older").get().state()).isEqualTo(TransactionState.COMPLETE_COMMIT);
        TransactionDescription open = known.description("open").get();
        assertThat(open.state()).isEqualTo(TransactionState.ONGOING);

        var commit = new EndTxnRequestData()
                .setTransactionalId("open")
                .setProducerId(open.producerId())
                .setProducerEpoch((short) open.producerEpoch())
                .setCommitted(true);
        assertThat(user.wire.call(commit, 5, EndTxnResponseData.class).errorCode())
                .isZero();
        eventually("the markers")
                .until(() -> user.admin
                                .describeTransactions(List.of("open"))
                                .description("open")
                                .get()
                                .state()
                        == TransactionState.COMPLETE_COMMIT);
        add(records, "transfers", "4 open");
    }

    private static void carryOnInClaimedGroups(Superuser user) {
        JsonNode order =
                user.call("POST", "/groups/claimed/members/a/heartbeat", "").at("/orders/0");
        assertThat(order.path("type").asText() + " " + order.path("topics")).isEqualTo("pause [\"jobs\"]");
        JsonNode token = user.get("/groups/claimed/partitions").at("/partitions/0/token");
        user.call(
                "POST", "/groups/claimed/claims/jobs/0/commit", "{'member': 'a', 'token': " + token + ", 'offset': 5}");

        user.call("PUT", "/groups/starting/members/b", """
                {'topics': [{'name': 'jobs'}], 'slots': 2,
                 'start': {'sessionKey': 'restore', 'onConflict': 'smaller',
                           'offsets': [{'topic': 'jobs', 'partition': 0, 'offset': 4}]}}""");
        JsonNode claim = user.call("PUT", "/groups/starting/claims/jobs/0", "{'member': 'a'}");
        assertThat(claim.path("offset").asLong())
                .as("the offset that 'a' had brought")
                .isEqualTo(2);
    }
}
