package dev.headrace.server.steering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class SteeredClusterTest {
    private static final String NAME = "billing";
    private static final int PARTITIONS = 6;
    private static final long BASE_MS = System.currentTimeMillis();

    @Test
    void aPauseHoldsThroughNewMembersLeadersCoordinatorsAndRestarts(@TempDir Path root) throws Exception {
        try (var cluster =
                        TestCluster.start(root, 3, TestCluster.heldStill(Map.of("offsets.topic.num.partitions", "3")));
                Admin admin = cluster.admin();
                KafkaProducer<String, String> producer = cluster.producer(Map.of());
                var readers = new Readers(cluster::consumer)) {
            admin.createTopics(List.of(new NewTopic(NAME, PARTITIONS, (short) 3)))
                    .all()
                    .get();
            readers.join(NAME, Map.of(), NAME);
            readers.awaitShares(PARTITIONS);
            int coordinator = admin.describeConsumerGroups(List.of(NAME))
                    .all()
                    .get()
                    .get(NAME)
                    .coordinator()
                    .id();
            var elsewhere = new GroupCalls(cluster.ports(coordinator % 3 + 1).client(), NAME);

            assertThat(elsewhere.post("pause", "{}").get("confirmed").asBoolean())
                    .isTrue();
            send(producer, 1_000, "old");
            send(producer, 2_000, "new");
            readers.join(NAME, Map.of(), NAME);
            readers.awaitShares(3, 3);
            readers.awaitFetches();

            cluster.stop(coordinator);
            readers.join(NAME, Map.of(), NAME);
            readers.awaitShares(2, 2, 2);
            readers.awaitFetches();

            cluster.stop(coordinator % 3 + 1, (coordinator + 1) % 3 + 1);
            cluster.start(1, 2, 3);
            readers.awaitFetches();
            var all = new GroupCalls(elsewhere.port(), "");
            readers.pollUntil(
                    () -> assertThat(all.describe().get("complete").asBoolean()).isTrue());
            assertThat(all.describe().findValuesAsText("kind")).containsExactly("classic");
            readers.awaitRejoinAfter(() -> readers.pollUntil(
                    () -> elsewhere.post("seek", "{'to': 'time', 'timeMs': " + (BASE_MS + 1_500) + "}")));
            readers.awaitShares(2, 2, 2);
            readers.awaitFetches();
            assertThat(readers.values).isEmpty();

            elsewhere.post("resume", "{}");
            readers.pollUntil(() -> assertThat(readers.values).hasSize(PARTITIONS));
            assertThat(readers.values).containsOnly("new");
        }
    }

    private static void send(KafkaProducer<String, String> producer, long timeMs, String value) throws Exception {
        long recentMs = BASE_MS + timeMs;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            producer.send(new ProducerRecord<>(NAME, partition, recentMs, null, value))
                    .get();
        }
    }
}
