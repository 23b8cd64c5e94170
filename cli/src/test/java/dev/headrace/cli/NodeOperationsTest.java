package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.headrace.server.TestCluster;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One story of four real nodes: node 2 is drained, node 4 removed, node 3 lost, and at last the quorum too. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("heavy")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NodeOperationsTest {
    private static final String THROTTLE = "replica.catch.up.bytes.per.second";

    private TestCluster cluster;
    private Admin admin;

    @BeforeAll
    void start(@TempDir Path root) throws Exception {
        // On a loaded machine a node must not pass for dead; one that has stopped is noticed at once anyway.
        cluster = TestCluster.start(
                root,
                4,
                Map.of(
                        "offsets.topic.num.partitions",
                        "1",
                        "broker.session.timeout.ms",
                        "60000",
                        "balance.paused",
                        "true"));
        admin = cluster.admin();
        admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(2, 4, 1)))))
                .all()
                .get();
        on(1, "topic produce orders").input("first\nsecond\n").succeeds();
    }

    @AfterAll
    void stop() {
        admin.close(Duration.ZERO);
        cluster.close();
    }

    @Test
    @Order(1)
    void aNodeIsDrainedAndResumed() {
        assertThat(on(1, "node drain 2 --dry-run").succeeds()).startsWith("Would drain node 2");
        assertThat(on(1, "node drain 2 --cluster other").fails(1)).contains("is 'headrace', not 'other'");
        assertThat(node(2).get("standing").asText()).isEqualTo("in-service");

        JsonNode drained = on(3, "node drain", address(2)).json();

        assertThat(drained.fieldNames()).toIterable().containsExactly("cluster", "dryRun", "changed", "nodes");
        assertThat(drained.at("/nodes/0").fieldNames())
                .toIterable()
                .containsExactly("id", "standing", "replicas", "leadersBefore", "leaders");
        assertThat(drained.at("/nodes/0/leadersBefore").asInt()).isPositive();
        assertThat(drained.at("/nodes/0/leaders").asInt()).isZero();
        assertThat(on(4, "node list").succeeds()).containsOnlyOnce("drained");
        assertThat(on(1, "node drain 2").succeeds()).contains("drained already");
        assertThat(on(1, "node resume 2").succeeds()).startsWith("Resumed node 2");
        assertThat(node(2).get("standing").asText()).isEqualTo("in-service");
    }

    @Test
    @Order(2)
    void whatCannotBeDoneIsRefusedWithItsRemedy() {
        assertThat(on(1, "node remove 9 --yes").fails(1)).contains("no node '9'", address(1));
        assertThat(on(1, "node remove 3 4 --yes").fails(1)).contains("Too few nodes", "'orders'");
        assertThat(on(1, "node remove 4").fails(1)).contains("This would remove node 4", "--yes");
        assertThat(on(1, "node heal 3").fails(1)).contains("is alive");
        assertThat(on(1, "node forget 3 --force --accept-data-loss --yes").fails(1))
                .contains("is alive", "node remove 3");
        assertThat(on(1, "node forget --rack nowhere --yes").fails(1)).contains("No node is in rack 'nowhere'");
        assertThat(on(1, "node forget").fails(2)).contains("either NODE or --rack");
        assertThat(on(1, "node heal 3 --rack a").fails(2)).contains("either NODE or --rack");
        assertThatThrownBy(() -> admin.unregisterBroker(3).all().get()).hasMessageContaining("is alive");
        assertThatThrownBy(() -> admin.unregisterBroker(9).all().get())
                .hasCauseInstanceOf(BrokerIdNotRegisteredException.class);
    }

    @Test
    @Order(2)
    void aProgramTellsRefusalsApartByTheirCodes() throws Exception {
        assertThat(post("/nodes/remove", "{\"nodes\": [\"9\"]}")).contains("404", "UNKNOWN_NODE");
        assertThat(post("/nodes/heal", "{\"rack\": \"nowhere\"}")).contains("404", "UNKNOWN_RACK");
        assertThat(post("/nodes/2/drain", "{\"cluster\": \"other\"}")).contains("409", "WRONG_CLUSTER");
        assertThat(post("/nodes/remove", "{\"nodes\": [\"3\", \"4\"]}")).contains("INVALID_REPLICATION_FACTOR");
        assertThat(post("/nodes/forget", "{\"nodes\": [\"3\"]}")).contains("POLICY_VIOLATION");
        assertThat(post("/nodes/remove", "{\"nodes\": []}")).contains("400", "Name from 1 to");
        assertThat(post("/nodes/forget", "{\"nodes\": [\"3\"], \"rack\": \"a\"}"))
                .contains("400", "either nodes or rack");
        assertThat(post("/nodes/forget", "{\"nodes\": [\"3\"], \"epochs\": {}}"))
                .contains("400", "lacks node 3");
    }

    @Test
    @Order(3)
    void aRemovalGoesOnWithoutItsCommandAndCanBeCancelled() {
        on(1, "cluster set " + THROTTLE + "=1024").succeeds();
        on(1, "topic produce orders")
                .input(("x".repeat(50_000) + "\n").repeat(60))
                .succeeds();
        assertThat(on(1, "node remove 4 --dry-run").succeeds()).startsWith("Would remove node 4");

        assertThat(on(1, "node remove 4 --yes --no-wait").succeeds()).startsWith("Removing node 4");

        assertThat(on(2, "node remove 3 --yes").fails(1)).contains("earlier removal", "node remove 4");
        Cli interrupted = on(1, "node remove 4");
        interrupted.stop.request();
        assertThat(interrupted.run()).isEqualTo(1);
        assertThat(interrupted.err())
                .contains("Removing node 4: ", "The removal goes on")
                .doesNotContain("\r");

        Cli watching = on(1, "node remove 4").answering("");
        CompletableFuture<Integer> exitCode = watching.runInBackground();
        eventually(() -> assertThat(watching.err()).contains("\r[", " MiB"));
        assertThat(on(2, "node remove 4 --cancel").succeeds()).startsWith("Cancelled the removal of node 4");
        assertThat(exitCode).succeedsWithin(TestCluster.PATIENCE).isEqualTo(1);
        assertThat(watching.err()).contains("was cancelled");
        assertThat(on(1, "audit list").succeeds()).containsPattern("node.cancel-removal +node 4 +done");
        on(1, "cluster unset " + THROTTLE).succeeds();
    }

    @Test
    @Order(4)
    void aRemovalOutlivesTheNodeThatWasAsked() {
        String records = on(1, "topic consume orders").succeeds();
        Cli removal = on(4, "node remove", address(4)).answering("y");

        assertThat(removal.succeeds()).startsWith("Removed node 4");

        assertThat(removal.err()).contains("remove node 4 after copying");
        eventually(() -> assertThat(nodes().findValuesAsText("id")).containsExactly("1", "2", "3"));
        assertThat(on(1, "node remove 4").json().at("/nodes/0/standing").asText())
                .isEqualTo("removed");
        assertThat(on(1, "topic consume orders").succeeds())
                .startsWith("first\nsecond\n")
                .isEqualTo(records);
        cluster.stop(4);
    }

    @Test
    @Order(5)
    void aDeadNodeIsNotForgottenLightly() throws Exception {
        admin.createTopics(List.of(new NewTopic("fragile", Map.of(0, List.of(3)))))
                .all()
                .get();
        on(1, "topic produce fragile").input("lost\n").succeeds();
        eventually(() -> assertThat(nodes().findValuesAsText("voter")).containsOnly("true"));
        cluster.stop(3);
        eventually(() -> assertThat(node(3).get("state").asText()).isEqualTo("dead"));

        assertThat(on(1, "node remove 3 --yes").fails(1)).contains("is dead", "node forget 3");
        assertThat(on(1, "node forget 3 --yes").fails(1)).contains("may only be restarting", "--force");
        assertThatThrownBy(() -> admin.unregisterBroker(3).all().get()).hasMessageContaining("may only be restarting");
        assertThat(on(1, "node forget 3 --yes --force").fails(1)).contains("'fragile-0'", "--accept-data-loss");
        Cli declined = on(1, "node forget 3 --force --accept-data-loss").answering("n");
        assertThat(declined.run()).isEqualTo(1);
        assertThat(declined.err()).contains("LAST GOOD COPY of 1", "Nothing was changed");
        assertThat(post("/nodes/forget", "{\"nodes\": [\"3\"], \"epochs\": {\"3\": 1}, \"force\": true}"))
                .contains("409", "STALE_BROKER_EPOCH");
        assertThat(on(2, "node heal 3 --dry-run").succeeds()).startsWith("Would heal node 3");
    }

    @Test
    @Order(6)
    void forgettingDoesWhatTheDryRunSaidAndThePartitionWorksAgain() throws Exception {
        String forget = "node forget 3 --force --accept-data-loss";
        assertThat(on(1, forget + " --dry-run").succeeds()).containsPattern("fragile +0 +3->1 .* none->1 +yes");
        JsonNode rehearsed = on(1, forget + " --dry-run").json();

        JsonNode done = on(2, forget).answering("y").json();

        assertThat(done.at("/partitions/0")).isEqualTo(rehearsed.at("/partitions/0"));
        assertThat(withoutLeaders(done)).isEqualTo(withoutLeaders(((ObjectNode) rehearsed).put("dryRun", false)));
        assertThat(done.fieldNames())
                .toIterable()
                .containsExactly(
                        "cluster", "dryRun", "nodes", "alreadyGone", "partitionCount", "dataLossCount", "partitions");
        on(1, "topic produce fragile").input("again\n").succeeds();
        assertThat(on(1, "topic consume fragile").succeeds()).isEqualTo("again\n");
        assertThat(on(1, "node forget", address(3)).succeeds()).isEqualTo("Node 3 has left the cluster already.\n");
        admin.unregisterBroker(3).all().get();
        assertThat(get(1, "/metrics")).contains("headrace_dead_nodes 0");
        eventually(() -> assertThat(on(2, "audit list").succeeds())
                .contains("node.drain", "node.resume", "node.remove", "node.retire")
                .containsPattern("node.forget.*node 3.*--accept-data-loss")
                .contains("is alive"));
    }

    @Test
    @Order(7)
    void withoutAQuorumTheOutcomeIsUnknown() {
        eventually(() -> assertThat(nodes().findValuesAsText("voter")).containsExactlyInAnyOrder("true", "false"));
        int voter = node(1).get("voter").asBoolean() ? 1 : 2;
        cluster.stop(voter);

        assertThat(on(3 - voter, "node forget --force --dry-run", voter).fails(1))
                .contains("Without a quorum", "cluster recover");
        assertThat(on(3 - voter, "node forget --force --yes --timeout 1", voter).fails(1))
                .contains("outcome is unknown");
    }

    /** Leaderships may return to their first replicas between two commands. */
    private static JsonNode withoutLeaders(JsonNode forgotten) {
        JsonNode copy = forgotten.deepCopy();
        copy.findParents("leader").forEach(layout -> ((ObjectNode) layout).remove("leader"));
        return copy;
    }

    private Cli on(int nodeId, String words, Object... more) {
        Cli cli = new Cli(words, more).with("--server", address(nodeId));
        return words.contains("--timeout") ? cli : cli.with("--timeout", TestCluster.PATIENCE.toSeconds());
    }

    private String address(int nodeId) {
        return "127.0.0.1:" + cluster.ports(nodeId).client();
    }

    private JsonNode nodes() {
        return on(1, "node list").json().get("nodes");
    }

    private JsonNode node(int id) {
        return nodes().valueStream()
                .filter(node -> node.get("id").asInt() == id)
                .findAny()
                .orElseThrow();
    }

    private String get(int nodeId, String path) throws Exception {
        try (var in = URI.create("http://" + address(nodeId) + path).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private String post(String path, String json) throws Exception {
        var request = HttpRequest.newBuilder(URI.create("http://" + address(1) + "/api/v1" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json));
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await().atMost(TestCluster.PATIENCE).untilAsserted(assertion);
    }
}
