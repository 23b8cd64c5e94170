package dev.headrace.server;

import static dev.headrace.server.TestCluster.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.directory.CleanStop;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.raft.StoredMetadata;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.CreateTopicsRequest;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole nodes forming a cluster, stopping and coming back. */
@Tag("heavy")
class ClusterTest {
    private static final Map<String, String> SMALL = Map.of("offsets.topic.num.partitions", "3");

    @TempDir
    Path root;

    @Test
    void threeSeedsFormTakeRequestsAnywhereAndRestartOnAMajority() throws Exception {
        try (var cluster = TestCluster.start(root, 3, SMALL);
                Admin admin = cluster.admin()) {
            String clusterId = admin.describeCluster().clusterId().get();
            QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
            assertThat(quorum.voters())
                    .extracting(QuorumInfo.ReplicaState::replicaId)
                    .containsExactly(1, 2, 3);
            assertThat(quorum.highWatermark()).isPositive();
            for (int id = 1; id <= 3; id++) {
                assertThat(cluster.awaitReady(id).id()).isEqualTo(id);
                assertThat(createThrough(cluster, id, "through-" + id)).containsOnlyKeys(Errors.NONE);
            }
            produce(cluster, "before");

            cluster.stop(quorum.leaderId());
            produce(cluster, "without the controller");
            int[] others = Stream.of(1, 2, 3)
                    .filter(id -> id != quorum.leaderId())
                    .mapToInt(id -> id)
                    .toArray();
            cluster.stop(others[0]);
            assertThat(cluster.httpStatus(others[1], "/readyz")).isEqualTo(200);
            cluster.stop(others[1]);
            assertStoppedCleanly(cluster.directory(others[1]), others[1]);

            cluster.launch(others[0], options -> {});
            await().atMost(PATIENCE).until(() -> cluster.httpStatus(others[0], "/healthz") == 200);
            assertThat(cluster.httpStatus(others[0], "/readyz")).isEqualTo(503);
            cluster.start(others[1]);
            cluster.awaitReady(others[0]);
            produce(cluster, "after");
            assertThat(consume(cluster, 3)).containsExactly("before", "without the controller", "after");
            assertThat(admin.describeCluster().clusterId().get()).isEqualTo(clusterId);

            refusesAForeignDirectory(cluster, quorum.leaderId());
            cluster.start(quorum.leaderId());
        }
    }

    private void refusesAForeignDirectory(TestCluster cluster, int id) throws IOException {
        Path foreign = root.resolve("foreign");
        TestNode.start(foreign).close();
        Map<Path, String> before = TestCluster.contents(foreign);
        cluster.launch(id, options -> options.dataDir(foreign));
        assertThat(cluster.awaitRefusal(id)).contains("The data directory belongs to", "but the seed");
        assertThat(TestCluster.contents(foreign)).isEqualTo(before);
    }

    @Test
    void aControllerWhoseMetadataLogFailsIsReplacedAndStopsLeading() throws Exception {
        try (var cluster = TestCluster.start(root, 3, SMALL);
                Admin admin = cluster.admin()) {
            admin.createTopics(List.of(new NewTopic("orders", 3, (short) 3)))
                    .all()
                    .get();
            int failing = admin.describeMetadataQuorum().quorumInfo().get().leaderId();
            int other = failing % 3 + 1;

            Files.move(cluster.directory(failing).resolve("metadata"), root.resolve("unmounted"));
            createThrough(cluster, other, "meets-the-failure");

            await().atMost(PATIENCE).until(() -> cluster.httpStatus(failing, "/healthz") == 503);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(askForStarts(cluster, failing, "orders", 3))
                            .containsOnlyKeys(Errors.NOT_LEADER_OR_FOLLOWER));
            assertThat(createThrough(cluster, other, "afterwards")).containsOnlyKeys(Errors.NONE);
        }
    }

    private static Map<Errors, Integer> askForStarts(TestCluster cluster, int id, String name, int partitions)
            throws IOException {
        var topic = new ListOffsetsRequestData.ListOffsetsTopic().setName(name);
        for (int index = 0; index < partitions; index++) {
            topic.partitions()
                    .add(new ListOffsetsRequestData.ListOffsetsPartition()
                            .setPartitionIndex(index)
                            .setTimestamp(ListOffsetsRequest.EARLIEST_TIMESTAMP));
        }
        return errorsFrom(
                cluster,
                id,
                ListOffsetsRequest.Builder.forConsumer(false, IsolationLevel.READ_UNCOMMITTED)
                        .setTargetTimes(List.of(topic))
                        .build());
    }

    @Test
    void aSecondSeedListensAndIsKnownUnderAnySpelling() throws Exception {
        try (var cluster = new TestCluster(root, 2, SMALL)) {
            cluster.launch(1, options -> {});
            cluster.launch(
                    2,
                    options -> options.seeds(List.of(
                            new Endpoint("localhost", cluster.seed(1).port()),
                            new Endpoint("LOCALHOST", cluster.seed(2).port()))));
            cluster.awaitReady(1);
            cluster.awaitReady(2);
            cluster.start(2);

            assertThat(createThrough(cluster, 2, "through-the-listener")).containsOnlyKeys(Errors.NONE);
            try (Admin admin = cluster.admin()) {
                QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
                assertThat(quorum.voters())
                        .extracting(QuorumInfo.ReplicaState::replicaId)
                        .containsExactly(1);
                assertThat(quorum.observers())
                        .extracting(QuorumInfo.ReplicaState::replicaId)
                        .containsExactly(2);
            }
            cluster.stop(2);
        }
    }

    @Test
    void aSeedThatWaitsIsHealthyAndCanBeStopped() {
        try (var cluster = new TestCluster(root, 3, SMALL)) {
            cluster.launch(1, options -> {});
            await().atMost(PATIENCE).until(() -> cluster.httpStatus(1, "/healthz") == 200);
            assertThat(cluster.isStarting(1)).isTrue();

            cluster.stop(1);

            assertThat(cluster.directory(1).resolve("founding")).doesNotExist();
        }
    }

    @Test
    void aWrongListIsRefusedBeforeAnythingIsWritten() {
        try (var cluster = new TestCluster(root, 2, SMALL)) {
            Endpoint own = cluster.seed(1);
            cluster.launch(1, options -> options.seeds(List.of(own, new Endpoint(own.host(), 0))));
            assertThat(cluster.awaitRefusal(1)).contains(own + " twice");
            cluster.launch(1, options -> options.seeds(List.of(own, new Endpoint("localhost", own.port()))));
            assertThat(cluster.awaitRefusal(1)).contains("one node twice", own.toString(), "localhost");
            cluster.launch(1, options -> options.set("default.replication.factor", "0"));
            assertThat(cluster.awaitRefusal(1)).contains("default.replication.factor");
            cluster.launch(1, options -> options.set("default.replication.factor", "4"));
            assertThat(cluster.awaitRefusal(1)).contains("at least 3 seeds", "lists 2");
            cluster.launch(1, options -> options.raftPort(0));
            assertThat(cluster.awaitRefusal(1)).contains("--raft-port");

            assertThat(cluster.directory(1)).doesNotExist();
        }
    }

    private static void assertStoppedCleanly(Path path, int id) throws IOException {
        try (var directory = DataDirectory.openReadOnly(path)) {
            assertThat(CleanStop.read(directory))
                    .isEqualTo(StoredMetadata.read(directory).image().node(id).incarnation());
        }
    }

    /** The stock admin client chooses the node itself. */
    private static Map<Errors, Integer> createThrough(TestCluster cluster, int id, String name) throws IOException {
        var data = new CreateTopicsRequestData().setTimeoutMs((int) PATIENCE.toMillis());
        data.topics()
                .add(new CreateTopicsRequestData.CreatableTopic()
                        .setName(name)
                        .setNumPartitions(1)
                        .setReplicationFactor((short) -1));
        return errorsFrom(cluster, id, new CreateTopicsRequest(data, (short) 7));
    }

    private static Map<Errors, Integer> errorsFrom(TestCluster cluster, int id, AbstractRequest body)
            throws IOException {
        var header = new RequestHeader(body.apiKey(), body.version(), "test", 1);
        ByteBuffer request = body.serializeWithHeader(header);
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), cluster.ports(id).client())) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(request.remaining());
            out.write(request.array(), request.arrayOffset() + request.position(), request.remaining());
            var in = new DataInputStream(socket.getInputStream());
            return AbstractResponse.parseResponse(ByteBuffer.wrap(in.readNBytes(in.readInt())), header)
                    .errorCounts();
        }
    }

    private static void produce(TestCluster cluster, String value) throws Exception {
        try (var producer = cluster.producer(Map.of())) {
            producer.send(new ProducerRecord<>("through-1", value)).get(PATIENCE.toSeconds(), SECONDS);
        }
    }

    private static List<String> consume(TestCluster cluster, int count) {
        List<String> values = new ArrayList<>();
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(new TopicPartition("through-1", 0)));
            await().pollInSameThread().atMost(PATIENCE).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(each -> values.add(each.value()));
                return values.size() >= count;
            });
        }
        return values;
    }
}
