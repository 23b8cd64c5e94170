package dev.headrace.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cli.Main;
import dev.headrace.cli.terminal.StopRequest;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.TestCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** The {@code cluster} and {@code node} commands against three real nodes, which the last test stops one by one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterCommandsTest {
    private record Result(int exitCode, String out, String err) {
        JsonNode json() throws IOException {
            assertThat(out).as(err).isNotEmpty();
            return new ObjectMapper().readTree(out);
        }
    }

    private final Queue<ILoggingEvent> logged = new ConcurrentLinkedQueue<>();
    private final AppenderBase<ILoggingEvent> capture = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            logged.add(event);
        }
    };
    private TestCluster cluster;

    @BeforeAll
    void start(@TempDir Path root) throws Exception {
        capture.start();
        logger("dev.headrace").addAppender(capture);
        // On a loaded machine a node must not pass for dead; one that has stopped is noticed at once anyway.
        cluster = TestCluster.start(
                root, 3, Map.of("offsets.topic.num.partitions", "1", "broker.session.timeout.ms", "60000"));
        assertThat(run(1, "topic create orders --partitions 3").exitCode()).isZero();
        try (var producer = cluster.producer(Map.of())) {
            producer.send(new ProducerRecord<>("orders", 0, "key", "value")).get();
        }
    }

    @AfterAll
    void stop() {
        cluster.close();
        logger("dev.headrace").detachAppender(capture);
    }

    @Test
    void aHealthyClusterSaysWhatItCanTake() {
        eventually(() -> assertThat(run(2, "cluster status").out())
                .contains(
                        "is healthy.",
                        "3 of 3 up",
                        "Metadata: can take 1 node failure ",
                        "Writes: can take 1",
                        "Records: can take 2"));
        eventually(() -> assertThat(run(3, "node list").out())
                .containsOnlyOnce("controller")
                .contains(address(1), address(2)));
        eventually(() -> assertThat(run(1, "node can-stop " + address(2)).out()).startsWith("Node 2 can stop"));
    }

    @Test
    void jsonNamesStayAsTheyAre() throws IOException {
        JsonNode status = run(1, "cluster status --json").json();
        assertNames(
                status,
                "name id answeredBy quorum controller nodes failuresTolerated partitions troubled balancing awaitingOperator");
        assertNames(status.at("/balancing"), "paused measured underWay waiting moving emptying");
        assertNames(status.at("/balancing/underWay"), "moves bytesLeft");
        JsonNode audit = run(1, "audit list --json").json();
        assertNames(audit, "answeredBy quorum entries older");
        assertNames(
                status.at("/nodes/0"),
                "id state standing reachable voter address peerAddress rack replicas leaders heartbeatAgeMs");
        assertNames(status.at("/failuresTolerated"), "metadata writes records weakestTopic");
        assertNames(status.at("/partitions"), "total leaderless belowMinimum underReplicated");
        assertNames(run(1, "node list --json").json(), "answeredBy quorum controller nodes");
        assertNames(
                run(1, "node can-stop 1 --json").json(), "node canStop reason keepsQuorum partitionCount partitions");
        assertNames(
                run(1, "cluster get --json").json().at("/settings/0"), "name value scope source givenAs description");
        JsonNode report = run(1, "node report --json").json();
        assertNames(report, "node time raft heartbeats replicaCount replicas");
        assertNames(report.at("/raft"), "role leader term lastIndex commitIndex appliedIndex snapshotIndex members");
        assertNames(report.at("/raft/members/0"), "node voter commitIndex silentMs");
        assertNames(report.at("/heartbeats/0"), "node ageMs");
        assertNames(
                report.at("/replicas/0"),
                "topic partition role leaderEpoch inSync startOffset highWatermark endOffset lag followers damage");
    }

    @Test
    void anyNodeGivesAnyNodesReport() {
        for (int node = 1; node <= 3; node++) {
            String id = Integer.toString(node);
            eventually(() -> assertThat(run(1, "node report " + id).out())
                    .startsWith("Node " + id + " at ")
                    .containsPattern("Raft: (leader|follower) in term \\d+")
                    .containsPattern("orders +0 +(leader|follower) +\\d+ +yes +0 +1 +1 +0 "));
        }
    }

    @Test
    void jmxHasTheSameReport() throws IOException {
        String id = run(1, "cluster status --json").json().get("id").asText();
        var beans = ManagementFactory.getPlatformMBeanServer();
        eventually(() -> {
            var name = new ObjectName("dev.headrace:type=Node,cluster=" + id + ",node=2");
            assertThat(beans.isRegistered(name)).isTrue();
            var report = (CompositeData) beans.getAttribute(name, "Report");
            assertThat((CompositeData[]) report.get("replicas"))
                    .extracting(each -> each.get("topic"))
                    .contains("orders");
            assertThat((String) beans.getAttribute(name, "ReportJson")).startsWith("{\"node\":2,");
        });
    }

    @Test
    void aNodeThatIsNotThereIsExplained() throws InterruptedException {
        Result unknown = run(1, "node report a/b%+\u001b");
        assertThat(unknown.exitCode()).isEqualTo(1);
        assertThat(unknown.err())
                .contains("There is no node", "a/b%+", address(3))
                .doesNotContain("\u001b");
        assertThat(run(1, "node report 127.0.0.1").err()).contains("could be any of");
        assertThat(run(1, "node can-stop").exitCode()).isEqualTo(2);
        assertThat(cluster.httpStatus(1, "/api/v1/nodes/9/report")).isEqualTo(404);
    }

    @Test
    void settingsShowTheirSource() {
        assertThat(run(1, "cluster set log.retention.hours=2 --dry-run").out()).startsWith("Would set");
        assertThat(run(1, "cluster set log.retention.hours=2 --cluster other").exitCode())
                .isEqualTo(1);
        assertThat(run(1, "cluster set log.retention.hours=2 logging.levels=loud")
                        .err())
                .contains("LOGGER=LEVEL");
        assertThat(run(2, "cluster get log.retention.ms").out()).containsPattern("604800000 +cluster +default");

        assertThat(run(1, "cluster set log.retention.hours=2").exitCode()).isZero();
        eventually(() -> assertThat(run(2, "cluster get log.retention.ms").out())
                .containsPattern("7200000 +cluster +cluster \\(log.retention.hours\\)"));

        assertThat(run(3, "cluster unset log.retention.hour").err()).contains("Did you mean log.retention.hours?");
        assertThat(run(3, "cluster unset log.retention.hours").exitCode()).isZero();
        eventually(
                () -> assertThat(run(2, "cluster get log.retention.ms").out()).contains("604800000"));
        assertThat(run(2, "cluster get num.partition").err()).contains("Did you mean num.partitions?");
    }

    @Test
    void loggingIsSwitchedWhileNodesRun() {
        logger("org.example.codec").setLevel(Level.ERROR);
        run(
                1,
                "cluster set logging.levels=org.example.codec=trace logging.connection.traces=true logging.report.interval.ms=1000");

        eventually(() -> assertThat(logger("org.example.codec").getLevel()).isEqualTo(Level.TRACE));
        eventually(() -> assertThat(messages()).anyMatch(line -> line.startsWith("{\"node\":3,")));
        eventually(() -> {
            try (var socket = new Socket(
                    InetAddress.getLoopbackAddress(), cluster.ports(1).client())) {
                socket.setSoLinger(true, 0);
            }
            assertThat(logged)
                    .anyMatch(event ->
                            event.getLoggerName().endsWith("ConnectionErrors") && event.getThrowableProxy() != null);
        });

        run(1, "cluster unset logging.levels logging.connection.traces logging.report.interval.ms");
        eventually(() -> assertThat(logger("org.example.codec").getLevel()).isEqualTo(Level.ERROR));
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void nodesStopUntilThereIsNoQuorum() throws IOException {
        run(1, "cluster set logging.levels=info");
        cluster.stop(3);

        eventually(() -> assertThat(run(1, "cluster status").out())
                .contains(
                        "is degraded",
                        "2 of 3 up",
                        "4 under-replicated",
                        "Metadata: cannot take",
                        "Records: can take 1"));
        eventually(() -> assertThat(metrics(1))
                .contains("headrace_under_replicated_partitions 4", "headrace_leaderless_partitions 0"));
        eventually(() -> assertThat(messages())
                .contains("Node 3 is now stopping")
                .anyMatch(line -> line.startsWith("Partition orders-")));
        eventually(() -> assertThat(run(1, "node can-stop 2").err()).contains("quorum would be lost", "4 partitions"));
        assertThat(run(1, "node report 3").err()).contains("Node 3 gave no report");
        assertThat(run(address(3) + "," + address(1), "node list").exitCode()).isZero();
        Result refused = run(1, "node can-stop 2 --json");
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(refused.json().get("canStop").booleanValue()).isFalse();

        cluster.stop(2);
        assertThat(run(1, "cluster status").out()).contains("has no quorum", "1 of 3 up", "below-minimum");
        assertNames(
                run(1, "cluster status --json").json().at("/troubled/0"),
                "topic partition problem leader replicas inSync minInSync waitingFor");
        assertThat(run(1, "node list").err()).contains("no quorum");
        assertThat(run(1, "node can-stop 1").err()).contains("no quorum");

        cluster.launch(1, options -> {});
        eventually(() -> assertThat(run(1, "cluster status").out()).contains("has no quorum"));
        assertThat(run(1, "node report").out()).contains("has not opened its replicas");
        assertThat(cluster.isStarting(1)).isTrue();
    }

    private static void assertNames(JsonNode object, String names) {
        assertThat(object.fieldNames()).toIterable().containsExactly(names.split(" ", -1));
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await().atMost(TestCluster.PATIENCE).pollDelay(Duration.ZERO).untilAsserted(assertion);
    }

    private static Logger logger(String name) {
        return (Logger) LoggerFactory.getLogger(name);
    }

    private List<String> messages() {
        return logged.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }

    private String metrics(int node) throws IOException {
        try (InputStream in =
                URI.create("http://" + address(node) + "/metrics").toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private String address(int node) {
        return "127.0.0.1:" + cluster.ports(node).client();
    }

    private Result run(int node, String command) {
        return run(address(node), command);
    }

    private static Result run(String servers, String command) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        var terminal =
                new Terminal(InputStream.nullInputStream(), out, err, Map.of(), () -> false, StopRequest.manual());
        int exitCode = Main.run(terminal, (command + " --timeout 60 --server " + servers).split(" ", -1));
        return new Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }
}
