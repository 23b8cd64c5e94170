package dev.headrace.systemtests.cluster;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static dev.headrace.systemtests.fixtures.Patience.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.report.NodeList;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Reader;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Topics;
import dev.headrace.systemtests.load.Writers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The life of a cluster, by an operator's commands alone, under clients that are never restarted. */
@Tag("heavy")
class LifecycleTest {
    private static final int PARTITIONS = 6;
    private static final Duration WRITER_PAUSE = Duration.ofMillis(100);

    private final HeadraceBroker founder = new HeadraceBroker(Topics.BUSY_STORAGE, HeadraceBroker.TEST_JVM);
    private final Cluster<HeadraceBroker> cluster = Cluster.lone(founder);
    private final History history = new History(Topics.OF_EACH_KIND, PARTITIONS);

    @AfterEach
    void stop() {
        cluster.keepLogs(Checkout.root().resolve("system-tests/target/cluster-tests/lifecycle"));
        cluster.close();
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void aClusterGrowsShrinksAndIsRepairedUnderItsClients() throws Exception {
        cluster.start();
        Map<String, Object> clientSettings = founder.clientSettings();
        Topics.create(clientSettings, history, Topics.ELASTIC);
        try (var first = new Reader(clientSettings, history);
                var second = new Reader(clientSettings, history)) {
            eventually("a group of two")
                    .until(() -> first.generation() > 0 && first.generation() == second.generation());
            try (var writers = new Writers(clientSettings, Map.of(), history, 1, WRITER_PAUSE)) {
                var clients = new Clients(writers, List.of(first, second));
                rest(1, clients);
                join(2);
                rest(3, clients);
                join(4);
                removeTheControllerAndAListener(rest(7, clients));
                killAndForgetAVoter(rest(5, clients));
                replaceTheControllersDisk(rest(4, clients));
                rest(4, clients);
                writers.finish();
            }
            eventually("the group at the end").until(history::isConsumed);
        }

        history.checkAgainstLeaders(cluster.clientSettings());
        history.checkReadOnce();
        Remains.stopAndCheck(cluster, history);
        history.anomalies().requireNone();
    }

    private record Clients(Writers writers, List<Reader> readers) {}

    private ClusterStatus rest(int size, Clients clients) {
        ClusterStatus status = Rest.awaitEven(cluster, history);
        assertThat(status.nodes()).hasSize(size);
        clients.writers().awaitAcks(20);
        clients.readers().forEach(reader -> reader.awaitCommits(1));
        // The time is written as in the nodes' logs.
        System.out.println(Instant.now() + " at rest; replicas/leaders: "
                + status.nodes().stream()
                        .map(node -> node.id() + "=" + node.replicas() + "/" + node.leaders())
                        .toList());
        return status;
    }

    private void join(int count) {
        List<HeadraceBroker> members = cluster.nodes();
        for (int i = 0; i < count; i++) {
            cluster.add(members.get(i % members.size()).newJoiner());
        }
        cluster.start();
    }

    private void removeTheControllerAndAListener(ClusterStatus status) {
        NodeList.Entry controller = controllerOf(status);
        NodeList.Entry listener = find(status, node -> !node.voter());

        processOf(controller)
                .ask("node", "remove", "" + controller.id(), "" + listener.id(), "--yes")
                .requireSuccess();

        for (HeadraceBroker removed : List.of(processOf(controller), processOf(listener))) {
            eventually("an empty node").until(removed::isRemoved);
            assertThat(removed.dataDirectory().resolve("records")).isEmptyDirectory();
            assertThat(removed.stop()).isZero();
            cluster.discard(removed);
        }
    }

    private void killAndForgetAVoter(ClusterStatus status) {
        NodeList.Entry victim = find(status, node -> node.voter() && !node.equals(controllerOf(status)));
        cluster.discard(processOf(victim));

        HeadraceBroker asked = cluster.nodes().get(0);
        patiently("the death of node " + victim.id())
                .until(() -> Rest.statusOf(asked).nodes().stream()
                        .anyMatch(
                                node -> node.id() == victim.id() && node.state().equals("dead")));
        asked.ask("node", "forget", "" + victim.id(), "--force", "--yes").requireSuccess();
    }

    private void replaceTheControllersDisk(ClusterStatus status) {
        HeadraceBroker node = processOf(controllerOf(status));
        node.loseDisk();
        node.joinThrough(
                cluster.nodes().stream().filter(other -> !other.equals(node)).toList());
        node.restart();
    }

    private static NodeList.Entry controllerOf(ClusterStatus status) {
        return find(status, node -> Integer.valueOf(node.id()).equals(status.controller()));
    }

    private static NodeList.Entry find(ClusterStatus status, Predicate<NodeList.Entry> wanted) {
        return status.nodes().stream().filter(wanted).findFirst().orElseThrow(() -> new AssertionError(status));
    }

    private HeadraceBroker processOf(NodeList.Entry node) {
        return cluster.nodes().stream()
                .filter(process -> process.peerAddress().equals(node.peerAddress()))
                .findAny()
                .orElseThrow();
    }
}
