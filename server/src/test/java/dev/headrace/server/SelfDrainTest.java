package dev.headrace.server;

import static dev.headrace.server.TestCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.storage.SimulatedDisk;
import io.netty.util.concurrent.DefaultEventExecutor;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class SelfDrainTest {
    @Test
    void aLeaderWhoseDiskFailsLosesNothingAndIsStillDrainedAfterARestart(@TempDir Path root) throws Exception {
        var disk = new SimulatedDisk(1);
        var thread = new DefaultEventExecutor();
        try (var cluster = new TestCluster(root, 3, Map.of("offsets.topic.num.partitions", "3"))) {
            cluster.keepRecords(3, StorageFailureTest.storesOn(disk, thread));
            cluster.start(1, 2, 3);
            try (Admin admin = cluster.admin();
                    var producer = cluster.producer(Map.of())) {
                admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(3, 1, 2)))))
                        .all()
                        .get();
                producer.send(new ProducerRecord<>("orders", "before")).get();

                disk.failNextWrite(path -> path.toString().contains("segments"));
                producer.send(new ProducerRecord<>("orders", "during")).get();

                await().atMost(PATIENCE)
                        .untilAsserted(
                                () -> assertThat(get(cluster, "/cluster")).contains("DISK_ERRORS"));
                assertThat(get(cluster, "/audit")).contains("node.self-drain", "a write to its disk has failed");

                cluster.start(3);
                producer.send(new ProducerRecord<>("orders", "after")).get();

                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(orders(admin).isr()).hasSize(3));
                assertThat(orders(admin).leader().id()).isNotEqualTo(3);
                assertThat(get(cluster, "/cluster")).contains("DISK_ERRORS");
            }
            assertThat(consumeAll(cluster)).containsExactly("before", "during", "after");
        } finally {
            thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
        }
    }

    private static TopicPartitionInfo orders(Admin admin) throws Exception {
        return admin.describeTopics(List.of("orders"))
                .allTopicNames()
                .get()
                .get("orders")
                .partitions()
                .get(0);
    }

    private static String get(TestCluster cluster, String path) throws IOException {
        URI uri = URI.create("http://127.0.0.1:" + cluster.ports(1).client() + "/api/v1" + path);
        try (InputStream body = uri.toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static List<String> consumeAll(TestCluster cluster) {
        var partition = new TopicPartition("orders", 0);
        List<String> values = new ArrayList<>();
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(partition));
            long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return consumer.position(partition) >= endOffset;
            });
        }
        return values;
    }
}
