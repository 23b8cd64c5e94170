package dev.headrace.cli;

import static dev.headrace.server.TestCluster.PATIENCE;
import static dev.headrace.server.peer.PeerTlsSettings.KEYSTORE_NAME;
import static dev.headrace.server.peer.PeerTlsSettings.TRUSTSTORE_NAME;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.Logged;
import dev.headrace.server.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three nodes with the certificates of {@code tls init}. Those name other hosts, which must not matter among nodes. */
@Tag("heavy")
class SecureClusterTest {
    private static final List<String> HOSTS = List.of("node-a", "node-b", "node-c");
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final String RELOADED = "Reloaded the TLS files for other nodes";

    private final List<String> acknowledged = new ArrayList<>();

    @TempDir
    Path root;

    @Test
    void formsReplicatesRotatesItsAuthorityAsTheManualSaysAndFailsOver() throws Exception {
        List<String> steps = stepsInTheManual();
        new Cli("tls init node-a node-b node-c --dir", root.resolve("tls")).succeeds();
        handOut("tls");
        try (var log = new Logged();
                var cluster = new TestCluster(root, 3, Map.of("offsets.topic.num.partitions", "1"))) {
            for (int id = 1; id <= 3; id++) {
                launch(cluster, id, machine(id).resolve("tls"), HOSTS.get(id - 1));
            }
            List.of(1, 2, 3).forEach(cluster::awaitReady);
            try (Admin admin = cluster.admin();
                    Producer<String, String> producer = cluster.producer(Map.of())) {
                create(admin, ORDERS.topic());
                produce(producer, "under the old authority");

                new Cli(steps.get(0).replaceAll("^\\S*headrace | next$", ""), root.resolve("next")).succeeds();
                handOut("next");
                for (int step = 1; step <= 3; step++) {
                    for (int id = 1; id <= 3; id++) {
                        run(steps.get(step).replace("node-a", HOSTS.get(id - 1)), machine(id));
                    }
                    log.expect(3 * step, RELOADED);
                    produce(producer, "after step " + step);
                    create(admin, "after-step-" + step);
                }
                log.expect(3, "Ended the connections");
                assertThat(log.with("Rejected the")).isEmpty();

                int leader = awaitAllInSync(admin);
                cluster.stop(leader);
                produce(producer, "under another leader");
                launch(cluster, leader, machine(leader).resolve("tls"), HOSTS.get(leader - 1));
                cluster.awaitReady(leader);
                awaitAllInSync(admin);
                cluster.stop(admin.describeMetadataQuorum().quorumInfo().get().leaderId());
                create(admin, "under-another-controller");
                produce(producer, "under another controller");
            }
            assertThat(consume(cluster)).isEqualTo(acknowledged);
            assertThat(log.with("ERROR")).isEmpty();
        }
    }

    private static List<String> stepsInTheManual() throws IOException {
        String section = Files.readString(Path.of("../docs/tls.md"))
                .split("\n## Rotating the authority\n", -1)[1]
                .split("\n## ", -1)[0];
        List<String> steps = Pattern.compile("```sh\\s+(.*)\\s+```")
                .matcher(section)
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(steps).hasSize(4);
        return steps;
    }

    private Path machine(int id) {
        return root.resolve(HOSTS.get(id - 1));
    }

    private void handOut(String directory) throws IOException {
        for (int id = 1; id <= 3; id++) {
            Path there = Files.createDirectories(machine(id).resolve(directory));
            for (String file : List.of("authority.crt", HOSTS.get(id - 1) + ".pem")) {
                Files.copy(root.resolve(directory).resolve(file), there.resolve(file));
            }
        }
    }

    private static void run(String command, Path directory) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-c", command)
                .directory(directory.toFile())
                .start();
        assertThat(shell.waitFor()).as(command).isZero();
    }

    private static void launch(TestCluster cluster, int id, Path tls, String host) {
        cluster.launch(
                id,
                options -> options.set(KEYSTORE_NAME, tls.resolve(host + ".pem").toString())
                        .set(TRUSTSTORE_NAME, tls.resolve("authority.crt").toString()));
    }

    /** It takes a commit in the metadata log. */
    private static void create(Admin admin, String name) throws Exception {
        var topic = name.equals(ORDERS.topic()) ? new NewTopic(name, 1, (short) 3) : new NewTopic(name, 1, (short) 1);
        admin.createTopics(List.of(topic)).all().get(PATIENCE.toSeconds(), SECONDS);
    }

    /** Returns the leader. */
    private static int awaitAllInSync(Admin admin) {
        return await().atMost(PATIENCE)
                .until(
                        () -> admin.describeTopics(List.of(ORDERS.topic()))
                                .allTopicNames()
                                .get()
                                .get(ORDERS.topic())
                                .partitions()
                                .get(0),
                        partition -> partition.isr().size() == 3 && partition.leader() != null)
                .leader()
                .id();
    }

    private void produce(Producer<String, String> producer, String value) throws Exception {
        producer.send(new ProducerRecord<>(ORDERS.topic(), value)).get(PATIENCE.toSeconds(), SECONDS);
        acknowledged.add(value);
    }

    private List<String> consume(TestCluster cluster) {
        List<String> values = new ArrayList<>();
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(ORDERS));
            await().pollInSameThread().atMost(PATIENCE).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(each -> values.add(each.value()));
                return values.size() >= acknowledged.size();
            });
        }
        return values;
    }
}
