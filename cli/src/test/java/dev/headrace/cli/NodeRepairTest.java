package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.server.TestCluster;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Healing and shrinking to their ends, with nodes 1 to 3 in rack "a" and node 4 alone in rack "b". */
@Tag("heavy")
class NodeRepairTest {
    private static final String RECORDS =
            IntStream.range(0, 1000).mapToObj(i -> "record " + i + "\n").collect(Collectors.joining());

    private TestCluster cluster;

    @BeforeEach
    void start(@TempDir Path root) {
        cluster = new TestCluster(
                root,
                4,
                Map.of(
                        "offsets.topic.num.partitions", "2",
                        "broker.session.timeout.ms", "60000",
                        "node.heal.after.ms", "1000"));
        IntStream.rangeClosed(1, 4).forEach(this::launch);
        IntStream.rangeClosed(1, 4).forEach(cluster::awaitReady);
        run("topic create orders --partitions 4").succeeds();
        run("topic produce orders").input(RECORDS).succeeds();
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aNodeIsHealedUnaskedButARackOnlyOnRequest() {
        cluster.stop(3);
        eventually(() -> assertThat(summary(3)).isEqualTo("healing, 0 replicas, no vote"));
        eventually(() -> assertThat(run("node list").json().findValuesAsText("voter"))
                .containsExactly("true", "true", "false", "true"));

        launch(3);
        eventually(() -> assertThat(summary(3)).matches("in-service, [1-9].*"));

        cluster.stop(4);
        eventually(() -> assertThat(summary(4)).startsWith("rack-down"));
        assertThat(run("node heal --rack b").succeeds()).startsWith("Healing node 4");
        eventually(() -> assertThat(summary(4)).isEqualTo("healing, 0 replicas, no vote"));

        assertThat(run("node forget --rack b --force --yes").succeeds()).startsWith("Forgot node 4");
        assertThat(run("node forget --rack b --yes").succeeds()).contains("has left the cluster already");
        launch(4);
        assertThat(cluster.awaitRefusal(4)).contains("forgotten");
        assertRecordsAreAllThere();
    }

    @Test
    void aClusterShrinksToOneNodeOnceItsDefaultIsLowered() {
        assertThat(run("node remove 2 3 4 --yes").fails(1)).contains("lower default.replication.factor");
        run("cluster set default.replication.factor=1").succeeds();

        assertThat(run("node remove 2 3 4 --yes").succeeds()).startsWith("Removed nodes 2, 3, 4");

        cluster.stop(2, 3, 4);
        assertThat(summary(1)).isEqualTo("in-service, 6 replicas, a vote");
        run("topic create later").succeeds();
        assertRecordsAreAllThere();
    }

    private void launch(int id) {
        cluster.launch(id, options -> options.rack(id == 4 ? "b" : "a"));
    }

    private Cli run(String words) {
        return new Cli(
                words,
                "--server",
                "127.0.0.1:" + cluster.ports(1).client(),
                "--timeout",
                TestCluster.PATIENCE.toSeconds());
    }

    private String summary(int id) {
        JsonNode node = run("node list").json().get("nodes").get(id - 1);
        return node.get("standing").asText() + ", " + node.get("replicas") + " replicas, "
                + (node.get("voter").asBoolean() ? "a vote" : "no vote");
    }

    private void assertRecordsAreAllThere() {
        assertThat(run("topic consume orders").succeeds().lines())
                .containsExactlyInAnyOrderElementsOf(RECORDS.lines().toList());
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await().atMost(TestCluster.PATIENCE).untilAsserted(assertion);
    }
}
