package dev.headrace.systemtests.faults;

import static dev.headrace.systemtests.faults.Requests.PRODUCE_VERSION;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.WireClient;
import dev.headrace.systemtests.load.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A node with a heap of 256 MB, and so as much direct memory, under every kind of pressure at once.
 * A bystander on the same address, which never retries or reconnects, writes
 * and reads throughout.
 */
@Tag("heavy")
class SmallHeapTest {
    private static final int MIB = 1 << 20;
    private static final int IDLE_CONNECTIONS = 5_000;
    private static final int WIDE_PARTITIONS = 1_000;
    private static final int NON_READERS = 100;

    private final HeadraceBroker broker = new HeadraceBroker(
            Map.of(),
            Stream.concat(HeadraceBroker.TEST_JVM.stream(), Stream.of("-Xmx256m"))
                    .toList());

    @Test
    void aWellBehavedClientIsServedThroughout() throws Exception {
        try (broker) {
            broker.launch();
            broker.awaitReady();
            try (var connection = new WireClient(broker);
                    var bystander = bystander(connection);
                    var largest = new WireClient(broker);
                    var crowd = new Crowd(broker)) {
                fillTheCoordinator();
                bystander.awaitSteps(5);
                connectAndFallSilent(crowd);
                bystander.awaitSteps(5);
                waitOnManyPartitions(crowd);
                askAndNeverRead(crowd);
                bystander.awaitSteps(5);
                sendHalves(crowd, largest);
                bystander.awaitSteps(5);
                sendBombs();
                bystander.awaitSteps(5);

                assertThat(metric("headrace_connections")).isGreaterThan(IDLE_CONNECTIONS / 2.0);
                assertThat(metric("headrace_refused_connections_total")).isZero();
                assertThat(broker.get("/healthz").isOk()).isTrue();
                try (Admin newcomer = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()))) {
                    assertThat(newcomer.listTopics().names().get(120, SECONDS)).contains("bystander");
                }
            }
            await("all memory comes back")
                    .atMost(Processes.PATIENCE)
                    .until(() -> metric("headrace_in_flight_bytes") + metric("headrace_unread_reply_bytes") == 0);
            assertThat(broker.stop()).isZero();
            assertThat(broker.log()).doesNotContain("ERROR", "OutOf");
        }
    }

    /** Its records are small, of a default batch's size, and larger than one read of the socket, in turn. */
    private static Worker bystander(WireClient connection) {
        Requests.createTopic(connection, "bystander", 1, Map.of());
        return new Worker("bystander", () -> {
            for (int sizeBytes : List.of(100, 16_000, 100_000)) {
                String value = UUID.randomUUID() + "x".repeat(sizeBytes);
                long offset = Requests.append(connection, "bystander", value);
                assertThat(Requests.fetch(connection, "bystander", offset)).containsExactly(value);
            }
            // Leaves the cores to the test.
            LockSupport.parkNanos(20_000_000);
            return true;
        });
    }

    /** Each group's offsets take 4 MB. */
    private void fillTheCoordinator() {
        try (var client = new WireClient(broker)) {
            Requests.createTopic(client, "wide", WIDE_PARTITIONS, Map.of());
            await("the coordinator has loaded")
                    .atMost(Processes.PATIENCE)
                    .until(() -> !Double.isNaN(metric("headrace_groups{state=\"Empty\"}")));
            List<Errors> verdicts = IntStream.range(0, 100)
                    .mapToObj(index -> commit(client, "group-" + index))
                    .takeWhile(verdict -> verdict != Errors.POLICY_VIOLATION)
                    .toList();

            assertThat(verdicts).containsOnly(Errors.NONE).hasSizeLessThan(16);
            assertThat(commit(client, "group-0")).as("a group that exists").isEqualTo(Errors.NONE);
        }
    }

    private static Errors commit(WireClient client, String groupId) {
        var topic = new OffsetCommitRequestTopic().setName("wide");
        String metadata = "m".repeat(4_096);
        IntStream.range(0, WIDE_PARTITIONS)
                .forEach(index -> topic.partitions()
                        .add(new OffsetCommitRequestPartition()
                                .setPartitionIndex(index)
                                .setCommittedMetadata(metadata)));
        var request = new OffsetCommitRequestData().setGroupId(groupId).setTopics(List.of(topic));
        var reply = client.call(request, 8, OffsetCommitResponseData.class);
        return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
    }

    /** Half never say anything, and half say hello first. */
    private void connectAndFallSilent(Crowd crowd) throws IOException {
        crowd.add(IDLE_CONNECTIONS / 2, new byte[0]);
        crowd.add(IDLE_CONNECTIONS / 2, repeated(new ApiVersionsRequestData(), 0, 1));
        await().atMost(Processes.PATIENCE).until(() -> metric("headrace_connections") > IDLE_CONNECTIONS / 2.0);
    }

    private void waitOnManyPartitions(Crowd crowd) throws IOException {
        List<FetchPartition> all = IntStream.range(0, WIDE_PARTITIONS)
                .mapToObj(index -> new FetchPartition().setPartition(index).setPartitionMaxBytes(MIB))
                .toList();
        var fetch = new FetchRequestData()
                .setMinBytes(1)
                .setMaxWaitMs(60_000)
                .setTopics(List.of(new FetchTopic().setTopic("wide").setPartitions(all)));
        crowd.add(300, repeated(fetch, 12, 1));

        await("a further one is answered without its wait")
                .atMost(Processes.PATIENCE)
                .ignoreException(UncheckedIOException.class)
                .until(() -> {
                    crowd.push();
                    try (var client = new WireClient(broker.address(), "further", Duration.ofSeconds(2))) {
                        return client.call(fetch, 12, FetchResponseData.class).errorCode() == 0;
                    }
                });
    }

    /** For replies that are in memory, for records that stay in their file, and over HTTP. */
    private void askAndNeverRead(Crowd crowd) throws IOException {
        var partition = new FetchPartition().setPartitionMaxBytes(16 * MIB);
        var fetch = new FetchRequestData()
                .setTopics(List.of(new FetchTopic().setTopic("bystander").setPartitions(List.of(partition))));
        crowd.add(20, repeated(fetch, 12, 100));
        crowd.add(5, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(100).getBytes(US_ASCII));
        crowd.add(
                NON_READERS,
                repeated(new OffsetFetchRequestData().setGroupId("group-0").setTopics(null), 7, 100));

        await("most have been cut off")
                .atMost(Processes.PATIENCE)
                .until(() -> metric("headrace_dropped_connections_total") >= NON_READERS * 0.75);
        assertThat(metric("headrace_unread_reply_bytes")).isBetween(1.0 * MIB, 56.0 * MIB);
    }

    private void sendHalves(Crowd crowd, WireClient largest) throws IOException {
        crowd.add(400, ("GET / HTTP/1.1\r\n" + "a:\r\n".repeat(8_000)).getBytes(US_ASCII));
        largest.sendRaw(ByteBuffer.allocate(50 * MIB).putInt(100 * MIB).array());
        for (int frameBytes : List.of(100 * MIB, 4 * MIB, MIB)) {
            crowd.add(300, ByteBuffer.allocate(MIB / 2).putInt(frameBytes).array());
        }
        await("they hold all that one address may").atMost(Processes.PATIENCE).until(() -> {
            crowd.push();
            return metric("headrace_in_flight_bytes") > 128.0 * MIB;
        });
    }

    /** Each is 512 MiB of zeros in about 20 KiB, or 64 MiB in about 64 KiB. */
    private void sendBombs() {
        List<WireClient> clients = new ArrayList<>();
        try {
            List<WireClient.Sent> sent = new ArrayList<>();
            for (var bomb :
                    List.of(BadBatches.zeros(CompressionType.ZSTD, 512), BadBatches.zeros(CompressionType.GZIP, 64))) {
                for (int i = 0; i < 10; i++) {
                    var client = new WireClient(broker);
                    clients.add(client);
                    sent.add(client.send(Requests.produceRequest("wide", bomb), PRODUCE_VERSION));
                }
            }
            for (int i = 0; i < clients.size(); i++) {
                var reply = (ProduceResponseData) clients.get(i).receive(sent.get(i));
                var result =
                        reply.responses().iterator().next().partitionResponses().get(0);
                assertThat(Errors.forCode(result.errorCode())).isEqualTo(Errors.MESSAGE_TOO_LARGE);
                assertThat(result.errorMessage()).contains("max.decompressed.batch.bytes");
            }
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    private static byte[] repeated(ApiMessage request, int version, int times) {
        byte[] frame = WireClient.frame(request, version, 1, "crowd");
        ByteBuffer all = ByteBuffer.allocate(times * frame.length);
        IntStream.range(0, times).forEach(index -> all.put(frame));
        return all.array();
    }

    private double metric(String series) {
        return broker.get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length() + 1)))
                .findFirst()
                .orElseThrow();
    }
}
