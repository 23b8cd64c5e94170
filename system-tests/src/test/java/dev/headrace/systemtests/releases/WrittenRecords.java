package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Writes every kind of log, and every kind of file beside one. */
record WrittenRecords(Superuser user, Broker node) {
    private static final long START_MS = 1_600_000_000_000L;

    void writeEarly() throws Exception {
        codecs();
        tagged();
        compacted();
        aborted();
        WireTopic trimmed = create("trimmed", Map.of());
        trimmed.append(0, WireTopic.batchOf("t0", "t1", "t2", "t3"));
        trimTo(2);
        create("page-cache", Map.of("durability", "page-cache")).append(0, WireTopic.batchOf("early"));
        create("epochs", Map.of()).append(0, WireTopic.batchOf("first", "second"));
        create("journal", Map.of()).append(0, WireTopic.batchOf("in the segment"));
        create("jobs", Map.of()).append(0, WireTopic.batchOf("j0", "j1", "j2", "j3", "j4"));
        WireTopic idempotent = create("idempotent", Map.of());
        long producerId = idempotent.newProducerId();
        for (int sequence = 0; sequence < 2; sequence++) {
            idempotent.append(
                    0,
                    MemoryRecords.withIdempotentRecords(
                            Compression.NONE, producerId, (short) 0, sequence, WireTopic.record(null, "i" + sequence)));
        }
    }

    void writeLate() throws Exception {
        user.topic("page-cache").append(0, WireTopic.batchOf("late"));
        user.topic("epochs").append(0, WireTopic.batchOf("led by 2 again"));
        olderProtocol(create("transfers", Map.of()));
    }

    private void codecs() throws Exception {
        WireTopic topic = create("codecs", Map.of("index.interval.bytes", "0"));
        long timeMs = START_MS;
        for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
            topic.append(
                    0,
                    MemoryRecords.withRecords(
                            Compression.of(codec).build(), new SimpleRecord(timeMs, bytes("key"), bytes(codec))));
            timeMs += 1000;
        }
        seal(topic);
    }

    /** The first batch is large enough for the tag index to hold the places of its records. */
    private void tagged() throws Exception {
        WireTopic topic = create("orders", Map.of());
        topic.append(
                0,
                MemoryRecords.withRecords(
                        Compression.NONE, order("de", 50, ""), order("us", 1, " ".repeat(5000)), order("fr", 150, "")));
        topic.append(
                0, MemoryRecords.withRecords(Compression.gzip().build(), order("us", 200, ""), order("de", 70, "")));
        seal(topic);
        user.call("POST", "/views", "{'name': 'eu', 'source': 'orders', 'tags': ['de', 'fr']}");
        user.call("POST", "/views", "{'name': 'large', 'source': 'orders', 'where': 'value.amount > 100'}");
        eventually("a tag index").until(() -> !files(topic, ".tags").isEmpty());
    }

    private static SimpleRecord order(String tag, int amount, String padding) {
        return new SimpleRecord(START_MS, null, bytes("{\"amount\":" + amount + "}" + padding), new Header[] {
            new RecordHeader("tag", bytes(tag))
        });
    }

    private void compacted() throws Exception {
        WireTopic topic = create("compacted", Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0"));
        topic.append(
                0,
                MemoryRecords.withRecords(
                        Compression.lz4().build(),
                        WireTopic.record("a", "1"),
                        WireTopic.record("b", "1"),
                        WireTopic.record("c", "1")));
        topic.append(
                0,
                MemoryRecords.withRecords(
                        Compression.NONE,
                        WireTopic.record("a", "2"),
                        new SimpleRecord(System.currentTimeMillis(), bytes("c"), null)));
        seal(topic);
        eventually("compaction")
                .until(() -> WireTopic.recordsIn(topic.batches(0)).size() == 4);
    }

    /** So many that their list gets a file, and after the seal one more, which stays in the checkpoint. */
    private void aborted() throws Exception {
        WireTopic topic = create("aborted", Map.of());
        try (var producer = user.producer(Map.of("transactional.id", "aborter"))) {
            producer.initTransactions();
            for (int i = 0; i < 64; i++) {
                transact(producer, "aborted", false);
            }
            transact(producer, "committed", true);
            awaitEnd(topic, 130);
            seal(topic);
            transact(producer, "aborted", false);
            awaitEnd(topic, 133);
        }
        eventually("a file of aborted transactions")
                .until(() -> !files(topic, ".aborted").isEmpty());
    }

    private static void transact(KafkaProducer<String, String> producer, String value, boolean commit)
            throws Exception {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("aborted", value)).get();
        if (commit) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
    }

    /** Before KIP-890 the client adds the partition, and the leader has the coordinator confirm that. */
    private void olderProtocol(WireTopic topic) throws Exception {
        var init = new InitProducerIdRequestData().setTransactionalId("older").setTransactionTimeoutMs(60_000);
        var producer = eventually("a producer id")
                .until(
                        () -> user.wire.call(init, 4, InitProducerIdResponseData.class),
                        reply -> reply.errorCode() == 0);
        long id = producer.producerId();
        short epoch = producer.producerEpoch();
        var add = new AddPartitionsToTxnRequestData()
                .setV3AndBelowTransactionalId("older")
                .setV3AndBelowProducerId(id)
                .setV3AndBelowProducerEpoch(epoch);
        add.v3AndBelowTopics()
                .add(new AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic()
                        .setName(topic.name())
                        .setPartitions(List.of(0)));
        user.wire.call(add, 3);
        var batch =
                MemoryRecords.withTransactionalRecords(Compression.NONE, id, epoch, 0, WireTopic.record(null, "older"));
        var produced = user.wire.call(topic.produceRequest(0, batch).setTransactionalId("older"), 11);
        assertThat(WireTopic.outcomeOf(produced).errorCode()).isZero();
        user.wire.call(
                new EndTxnRequestData()
                        .setTransactionalId("older")
                        .setProducerId(id)
                        .setProducerEpoch(epoch)
                        .setCommitted(true),
                3);
        awaitEnd(topic, 2);
    }

    /** Kills the node, and takes its last write away from the segment, where it was never synced. */
    void writeAndCutThePower() throws Exception {
        WireTopic topic = user.topic("journal");
        // A removal takes a checkpoint, so the next is far off.
        trimTo(3);
        Path checkpoint = node.dataDirectory().resolve("records/checkpoint");
        byte[] before = Files.readAllBytes(checkpoint);
        MemoryRecords last = WireTopic.batchOf("only in the journal");
        topic.append(0, last);
        node.kill();
        assertThat(checkpoint)
                .as("The checkpoint, which must not have the last write; run this again")
                .hasBinaryContent(before);
        List<Path> segments = files(topic, ".log");
        try (var segment = FileChannel.open(segments.get(segments.size() - 1), StandardOpenOption.WRITE)) {
            segment.truncate(segment.size() - last.sizeInBytes());
        }
    }

    private void trimTo(long offset) throws Exception {
        user.admin
                .deleteRecords(Map.of(new TopicPartition("trimmed", 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    /** Ends the active segment, by writing a record to a new one. */
    private void seal(WireTopic topic) throws Exception {
        WrittenMetadata.set(user, ConfigResource.Type.TOPIC, topic.name(), "segment.ms", "1");
        Processes.sleep(Duration.ofMillis(10));
        topic.append(0, MemoryRecords.withRecords(Compression.NONE, WireTopic.record("seal", "new segment")));
        WrittenMetadata.set(user, ConfigResource.Type.TOPIC, topic.name(), "segment.ms", "604800000");
    }

    private WireTopic create(String name, Map<String, String> settings) throws Exception {
        user.admin
                .createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(settings)))
                .all()
                .get();
        return user.topic(name);
    }

    private static void awaitEnd(WireTopic topic, long offset) {
        eventually("the last marker").until(() -> topic.fetch(0, 0).highWatermark() == offset);
    }

    private List<Path> files(WireTopic topic, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(node.dataDirectory().resolve("records/segments"))) {
            return files.filter(file -> file.toString().contains(topic.id().toString())
                            && file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
