package dev.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class ReplacedNodeTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @Test
    void aClientThatAsksForTheOldNodeCarriesOnThoughItsBootstrapServerIsGone(@TempDir Path root) throws Exception {
        try (var cluster = TestCluster.start(root, 3, Map.of());
                var consumer = cluster.consumer(Map.of(
                        "bootstrap.servers", "127.0.0.1:" + cluster.ports(1).client()))) {
            try (var admin = cluster.admin();
                    var producer = cluster.producer(Map.of())) {
                admin.createTopics(List.of(new NewTopic(ORDERS.topic(), Map.of(0, List.of(3, 2)))))
                        .all()
                        .get();
                producer.send(new ProducerRecord<>(ORDERS.topic(), "kept")).get();
            }
            // This consumer does nothing between its calls, so what it learns here is what it next goes by.
            consumer.assign(List.of(ORDERS));
            await().pollInSameThread()
                    .atMost(TestCluster.PATIENCE)
                    .until(() -> consumer.partitionsFor(ORDERS.topic()).stream()
                            .anyMatch(known ->
                                    known.leader() != null && known.leader().id() == 3));

            cluster.loseDisk(3);
            cluster.start(3);
            cluster.stop(1);

            assertThat(consumer.poll(Duration.ofSeconds(60)))
                    .extracting(ConsumerRecord::value)
                    .containsExactly("kept");
        }
    }
}
