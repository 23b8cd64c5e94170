package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.cluster.command.Salvage;
import dev.headrace.server.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clusters of real nodes that lose their majority, or are restored from copies. */
@Tag("heavy")
class RecoveredClusterTest {
    @TempDir
    Path root;

    @Test
    void twoOfThreeDisksAreDestroyedAndTheClusterGrowsAgain() throws Exception {
        try (var cluster = TestCluster.start(root, 3, Map.of())) {
            create(cluster, "everywhere", 1, 2, 3);
            create(cluster, "elsewhere", 1);
            produce(cluster, "everywhere", "a", "b");
            produce(cluster, "elsewhere", "gone");
            cluster.stop(1, 2, 3);
            Path oldFirst = cluster.loseDisk(1);
            Path oldSecond = cluster.loseDisk(2);

            JsonNode report = recover(cluster.directory(3)).json();
            assertThat(report.get("shutOut")).hasToString("[1,2]");
            assertThat(report.get("noCopyLeft").findValuesAsText("topic")).containsExactly("elsewhere");
            assertThat(report.get("mayHaveLostRecords").findValuesAsText("topic"))
                    .contains("everywhere");
            assertThat(recover(cluster.directory(3), "--keep", "2").fails(1)).contains("cannot be kept");

            cluster.start(3);
            produce(cluster, "everywhere", "c");
            produce(cluster, "elsewhere", "anew");
            assertThat(read(cluster, "everywhere", 3)).containsExactly("a", "b", "c");
            assertThat(read(cluster, "elsewhere", 1)).containsExactly("anew");
            assertThat(new Cli("audit list --server", cluster.bootstrap()).succeeds())
                    .contains("cluster.recover");

            // The old majority turns up after all.
            try (var old = new TestCluster(root.resolve("old"), 2, Map.of())) {
                old.launch(1, node -> node.dataDir(oldFirst).seeds(List.of()));
                old.launch(2, node -> node.dataDir(oldSecond).seeds(List.of()));
                assertThat(old.awaitRefusal(1)).contains("left out when its cluster was recovered");
                assertThat(old.awaitRefusal(2)).contains("left out when its cluster was recovered");
            }

            cluster.start(1);
            int first = 4 + Salvage.NODE_IDS_SKIPPED;
            try (Admin admin = cluster.admin()) {
                QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
                assertThat(quorum.voters())
                        .map(QuorumInfo.ReplicaState::replicaId)
                        .containsExactly(3);
                assertThat(quorum.observers())
                        .map(QuorumInfo.ReplicaState::replicaId)
                        .containsExactly(first);
            }
            cluster.start(2);
            awaitVoters(cluster, 3, first, first + 1);
            patiently()
                    .untilAsserted(
                            () -> assertThat(inSync(cluster, "everywhere")).hasSize(3));
            cluster.stop(3);
            assertThat(read(cluster, "everywhere", 3)).containsExactly("a", "b", "c");
        }
    }

    @Test
    void copiesTakenAtDifferentTimesAreRestoredAtOtherAddressesBesideTheOriginal() throws Exception {
        try (var original = TestCluster.start(root.resolve("original"), 3, Map.of());
                var restored = new TestCluster(root, 1, Map.of())) {
            restored.reserve(1);
            restored.reserve(1);
            create(original, "shared", 1, 2);
            create(original, "second", 2);
            create(original, "moved", 2);
            produce(original, "shared", "a");
            produce(original, "second", "b");
            produce(original, "moved", "c");
            copy(original, 1, restored.directory(1));

            // Node 1's copy knows of none of this.
            produce(original, "shared", "later");
            create(original, "unheard-of", 3);
            produce(original, "unheard-of", "kept on disk");
            try (Admin admin = original.admin()) {
                var move = Optional.of(new NewPartitionReassignment(List.of(3)));
                admin.alterPartitionReassignments(Map.of(new TopicPartition("moved", 0), move))
                        .all()
                        .get();
            }
            patiently()
                    .untilAsserted(() -> assertThat(inSync(original, "moved")).containsExactly(3));
            produce(original, "moved", "after the move");
            copy(original, 2, restored.directory(2));
            copy(original, 3, restored.directory(3));
            RecoverTest.copy(restored.directory(3), root.resolve("another-copy"));

            JsonNode report = recover(restored.directory(1), "--keep", "all").json();
            assertThat(report.get("kept")).hasToString("[2,3]");
            assertThat(report.get("noCopyLeft")).isEmpty();
            restored.start(1);
            restored.start(2, 3);

            awaitVoters(restored, 1, 2, 3);
            assertThat(read(restored, "shared", 2)).containsExactly("a", "later");
            assertThat(read(restored, "second", 1)).containsExactly("b");
            assertThat(read(restored, "moved", 2)).containsExactly("c", "after the move");
            patiently()
                    .untilAsserted(() -> assertThat(inSync(restored, "moved")).containsExactly(2));
            produce(restored, "shared", "only restored");
            produce(original, "shared", "only original");
            assertThat(read(restored, "shared", 3)).endsWith("only restored");
            assertThat(read(original, "shared", 3)).endsWith("only original");

            restored.launch(3, node -> node.dataDir(root.resolve("another-copy")));
            assertThat(restored.awaitRefusal(3)).contains("another copy has taken that place");
            JsonNode logs = new Cli("storage dump --data-dir", restored.directory(3)).json();
            assertThat(logs.findValues("topic")).anyMatch(JsonNode::isNull);
        }
    }

    private static Cli recover(Path directory, Object... options) {
        return new Cli("cluster recover --yes --data-dir", directory).with(options);
    }

    private static void copy(TestCluster cluster, int id, Path to) throws IOException {
        cluster.stop(id);
        RecoverTest.copy(cluster.directory(id), to);
        cluster.start(id);
    }

    private static void create(TestCluster cluster, String topic, Integer... replicas) throws Exception {
        try (Admin admin = cluster.admin()) {
            admin.createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(replicas)))))
                    .all()
                    .get();
        }
    }

    private static void produce(TestCluster cluster, String topic, String... values) throws Exception {
        try (var producer = cluster.producer(Map.of())) {
            for (String value : values) {
                producer.send(new ProducerRecord<>(topic, value)).get();
            }
        }
    }

    private static List<String> read(TestCluster cluster, String topic, int count) {
        List<String> values = new ArrayList<>();
        try (var consumer = cluster.consumer(Map.of("fetch.max.wait.ms", 50))) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            patiently().alias(topic).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.size() >= count;
            });
        }
        return values;
    }

    private static List<Integer> inSync(TestCluster cluster, String topic) throws Exception {
        try (Admin admin = cluster.admin()) {
            return admin
                    .describeTopics(List.of(topic))
                    .allTopicNames()
                    .get()
                    .get(topic)
                    .partitions()
                    .get(0)
                    .isr()
                    .stream()
                    .map(Node::id)
                    .toList();
        }
    }

    private static void awaitVoters(TestCluster cluster, int... ids) {
        try (Admin admin = cluster.admin()) {
            patiently().untilAsserted(() -> {
                QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
                assertThat(quorum.voters())
                        .map(QuorumInfo.ReplicaState::replicaId)
                        .isEqualTo(IntStream.of(ids).boxed().toList());
                assertThat(quorum.observers()).isEmpty();
            });
        }
    }

    private static ConditionFactory patiently() {
        return await().pollInSameThread().atMost(TestCluster.PATIENCE);
    }
}
