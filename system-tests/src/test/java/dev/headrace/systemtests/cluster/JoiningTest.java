package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.WireClient;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One cluster of real processes that grows from a lone node, and whose nodes move, lose their disks and leave. */
@Tag("heavy")
class JoiningTest {
    private static final String TOPIC = "orders";

    private final HeadraceBroker founder =
            new HeadraceBroker(Map.of("offsets.topic.num.partitions", "1"), HeadraceBroker.TEST_JVM);
    private final Cluster<HeadraceBroker> cluster = Cluster.lone(founder);
    private final History history = new History(List.of(TOPIC), 1);

    @AfterEach
    void stop() {
        cluster.keepLogs(Checkout.root().resolve("system-tests/target/cluster-tests/joining"));
        cluster.close();
    }

    @Test
    void nodesComeAndGoAndTheRecordsStay() throws Exception {
        cluster.start();
        assertThat(founder.log()).contains("headrace start --join " + founder.peerAddress());
        founder.ask("topic", "create", TOPIC, "--partitions", "1").requireSuccess();
        try (var writers =
                new Writers(founder.clientSettings(), Writers.PERSISTENT, history, 1, Duration.ofMillis(1))) {
            writers.awaitAcks(200);
            writers.finish();
        }

        HeadraceBroker second = joinThroughACrash();
        HeadraceBroker third = cluster.add(second.newJoiner());
        third.restart();
        awaitReplicasOn(second, 1, 2, 3);

        HeadraceBroker moved = moveToOtherPorts(third, second);
        awaitReplicasOn(second, 1, 2, 3);

        rejoinTheFounderAfterItsDiskIsLost(second);
        awaitReplicasOn(second, 2, 3, 4);

        HeadraceBroker spare = cluster.add(second.newJoiner());
        spare.restart();
        removeAndRejoin(moved, 3, second);
        forgetWhilePaused(spare, 5, second);
        cluster.discard(spare);
        awaitReplicasOn(second, 2, 4, 6);

        history.checkAgainstLeaders(cluster.clientSettings());
        history.anomalies().requireNone();
    }

    private HeadraceBroker joinThroughACrash() {
        HeadraceBroker joiner = cluster.add(founder.newJoiner());
        joiner.launch();
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Processes.PATIENCE)
                .until(() -> Files.exists(joiner.dataDirectory().resolve("ticket")));
        joiner.kill();
        joiner.restart();
        return joiner;
    }

    private HeadraceBroker moveToOtherPorts(HeadraceBroker node, HeadraceBroker through) throws IOException {
        HeadraceBroker moved = cluster.add(through.newJoiner());
        Path directory = moved.dataDirectory();
        copyWhileRunning(node, directory);
        assertRefusedUntouched(moved, "is a copy of that of the node at " + node.peerAddress());

        assertThat(node.stop()).isZero();
        moved.loseDisk();
        Files.move(node.dataDirectory(), directory);
        cluster.discard(node);
        moved.restart();
        return moved;
    }

    private void rejoinTheFounderAfterItsDiskIsLost(HeadraceBroker through) throws IOException {
        await().atMost(Processes.PATIENCE).until(() -> voters(through) == 3);
        Path oldDisk = founder.loseDisk();
        founder.launch();
        assertThat(founder.awaitExit()).isOne();
        assertThat(founder.log()).contains("has the addresses of node 1", "--join");

        founder.loseDisk();
        founder.addOptions("--join", through.peerAddress());
        founder.restart();
        await().atMost(Processes.PATIENCE)
                .until(() -> through.get("/api/v1/nodes/1/can-stop").status() == 404);

        try (HeadraceBroker replaced = through.newJoiner()) {
            Files.move(oldDisk, replaced.dataDirectory());
            assertRefusedUntouched(replaced, "node 1, was replaced");
        }
    }

    private void removeAndRejoin(HeadraceBroker node, int id, HeadraceBroker through) throws Exception {
        Path earlier = node.dataDirectory().resolveSibling("earlier");
        copyWhileRunning(node, earlier);
        through.ask("node", "remove", Integer.toString(id), "--yes").requireSuccess();
        await().atMost(Processes.PATIENCE).until(node::isRemoved);
        assertThat(node.dataDirectory().resolve("records")).isEmptyDirectory();
        assertThat(node.get("/healthz").status()).isEqualTo(200);
        assertThat(node.get("/metrics").status()).isEqualTo(200);
        assertThat(node.get("/api/v1/nodes").status()).isEqualTo(503);
        assertThat(node.get("/readyz").body()).contains("has been removed");
        assertThatThrownBy(() -> Health.viewOf(node)).isInstanceOf(WireClient.ClosedException.class);

        assertThat(node.stop()).isZero();
        Path emptied = Files.move(node.dataDirectory(), earlier.resolveSibling("emptied"));
        Files.move(earlier, node.dataDirectory());
        assertRefusedUntouched(node, "was removed from its cluster");

        node.loseDisk();
        Files.move(emptied, node.dataDirectory());
        node.restart();
    }

    private static void copyWhileRunning(HeadraceBroker node, Path copy) {
        node.pause();
        Processes.run(new ProcessBuilder("cp", "-a", node.dataDirectory().toString(), copy.toString()), "")
                .requireSuccess();
        node.resume();
    }

    private void forgetWhilePaused(HeadraceBroker node, int id, HeadraceBroker through) throws IOException {
        await().atMost(Processes.PATIENCE).until(() -> voters(through) == 3);
        node.pause();
        await().atMost(Processes.PATIENCE)
                .until(() -> through.ask("node", "forget", Integer.toString(id), "--force", "--yes")
                                .exitCode()
                        == 0);
        node.resume();
        assertThat(node.awaitExit()).isOne();
        assertThat(node.log()).contains("was forgotten");
        assertRefusedUntouched(node, "was forgotten");
    }

    private static void assertRefusedUntouched(HeadraceBroker node, String words) throws IOException {
        Map<Path, Object> before = writeTimes(node.dataDirectory());
        node.launch();
        assertThat(node.awaitExit()).isOne();
        assertThat(node.log()).contains(words);
        assertThat(writeTimes(node.dataDirectory())).isEqualTo(before);
    }

    private static Map<Path, Object> writeTimes(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.collect(
                    Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
        }
    }

    private static void awaitReplicasOn(HeadraceBroker asked, Integer... ids) {
        await().atMost(Processes.PATIENCE).untilAsserted(() -> {
            var view = Health.viewOf(asked);
            assertThat(view.brokers())
                    .extracting(MetadataResponseBroker::nodeId)
                    .containsExactlyInAnyOrder(ids);
            assertThat(view.topics().find(TOPIC).partitions().get(0).isrNodes()).containsExactlyInAnyOrder(ids);
        });
    }

    private static int voters(HeadraceBroker asked) throws Exception {
        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", asked.bootstrap()))) {
            return admin.describeMetadataQuorum().quorumInfo().get().voters().size();
        }
    }
}
