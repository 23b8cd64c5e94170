package dev.headrace.server.lag;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.TestCluster;
import dev.headrace.server.TestNode;
import dev.headrace.server.metrics.Scrape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LagMetricsTest {
    private final long nowMs = System.currentTimeMillis();

    @TempDir
    Path directory;

    @Test
    @Tag("heavy")
    void lagIsSummedOverLeadersAndUnknownWhileOneIsAway() throws Exception {
        try (var cluster = TestCluster.start(directory, 3, Map.of());
                var admin = cluster.admin();
                var producer = cluster.producer(Map.of())) {
            admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(1), 1, List.of(2), 2, List.of(3)))))
                    .all()
                    .get();
            for (int partition = 0; partition < 3; partition++) {
                for (int hoursAgo : List.of(3, 2, 1)) {
                    var unused = producer.send(new ProducerRecord<>("orders", partition, hoursAgo(hoursAgo), "", "x"));
                }
                producer.flush();
                commit(admin, "billing", "orders", partition, partition + 1);
            }

            eventually(() -> {
                Map<String, Double> all = new HashMap<>();
                for (int id = 1; id <= 3; id++) {
                    all.putAll(Scrape.of(cluster.ports(id).client()));
                }
                assertThat(all).containsEntry(records("billing", "orders"), 3.0);
                assertThat(all.get(seconds("billing", "orders"))).isBetween(2 * 3600.0, 3 * 3600.0 - 1);
                assertThat(all).containsEntry("headrace_follower_lag_records", 0.0);
            });

            cluster.stop(1);

            eventually(() -> {
                Map<String, Double> all = Scrape.of(cluster.ports(2).client());
                all.putAll(Scrape.of(cluster.ports(3).client()));
                assertThat(all.get(records("billing", "orders"))).isNaN();
            });
        }
    }

    @Test
    void markersRemovedRecordsAndAViewsTailAreNotWaitedFor() throws Exception {
        try (var node = TestNode.start(directory);
                var admin = node.admin();
                var plain = node.producer(Map.of());
                var transactional = node.producer(Map.of("transactional.id", "t"))) {
            node.createTopic("ledger", 1, Map.of());
            transactional.initTransactions();
            transactional.beginTransaction();
            var unusedSend = transactional.send(new ProducerRecord<>("ledger", 0, hoursAgo(1), "", "x"));
            transactional.commitTransaction();
            commit(admin, "exact", "ledger", 0, 1);

            node.createTopic("orders", 1, Map.of());
            for (int offset = 0; offset < 100; offset++) {
                String key = offset == 20 || offset == 30 ? "wanted" : "other";
                var unused = plain.send(new ProducerRecord<>("orders", 0, hoursAgo(offset < 20 ? 5 : 1), key, "x"));
            }
            plain.flush();
            createView(admin);
            admin.deleteRecords(Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(10)))
                    .all()
                    .get();
            commit(admin, "late", "orders", 0, 0);
            commit(admin, "before", "few", 0, 15);
            commit(admin, "after", "few", 0, 31);

            eventually(() -> {
                Map<String, Double> all = Scrape.of(node.port());
                assertThat(all)
                        .containsEntry(records("exact", "ledger"), 1.0)
                        .containsEntry(seconds("exact", "ledger"), 0.0)
                        .containsEntry(records("late", "orders"), 90.0)
                        .containsEntry(records("before", "few"), 16.0)
                        .containsEntry(records("after", "few"), 0.0);
                assertThat(all.get(seconds("before", "few"))).isBetween(3600.0, 2 * 3600.0);
            });
        }
    }

    @Test
    void onlyThoseFurthestBehindAreShownAndNamesStayText() throws Exception {
        try (var node = TestNode.start(directory, Map.of("metrics.lag.max.pairs", "1"));
                var admin = node.admin();
                var producer = node.producer(Map.of())) {
            node.createTopic("orders", 1, Map.of());
            producer.send(new ProducerRecord<>("orders", "x")).get();
            commit(admin, "a\"} 1\nforged", "orders", 0, 0);
            commit(admin, "current", "orders", 0, 1);
            String escaped = records("a\\\"} 1\\nforged", "orders");

            eventually(() -> assertThat(Scrape.of(node.port()))
                    .containsEntry(escaped, 1.0)
                    .containsEntry("headrace_group_lag_omitted", 1.0)
                    .doesNotContainKey(records("current", "orders")));

            admin.deleteConsumerGroups(List.of("a\"} 1\nforged")).all().get();

            eventually(() -> assertThat(Scrape.of(node.port()))
                    .containsEntry(records("current", "orders"), 0.0)
                    .doesNotContainKey(escaped));
        }
    }

    @Test
    void aSparseViewIsMeasuredThoughItsBacklogIsMoreThanOneSearchMayRead() throws Exception {
        try (var node = TestNode.start(directory);
                var admin = node.admin();
                var producer = node.producer(Map.of())) {
            node.createTopic("orders", 1, Map.of());
            for (int offset = 0; offset < 200; offset++) {
                boolean wanted = offset == 60 || offset == 190;
                var unused =
                        producer.send(new ProducerRecord<>("orders", wanted ? "wanted" : "other", "x".repeat(100_000)));
            }
            producer.flush();
            createView(admin);
            commit(admin, "slow", "few", 0, 0);

            eventually(() -> assertThat(Scrape.of(node.port())).containsEntry(records("slow", "few"), 191.0));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withLoginsTheOpsPortNamesNoGroupUnlessItIsToldTo(boolean told) throws Exception {
        NodeConfig config = NodeConfig.builder()
                .dataDir(directory.resolve("data"))
                .port(0)
                .opsPort(0)
                .adminPasswordFile(Files.writeString(directory.resolve("password"), "long enough secret"))
                .set("metrics.lag.without.login", Boolean.toString(told))
                .build();
        try (var node = Node.start(config);
                var admin = Admin.create(Map.of(
                        "bootstrap.servers",
                        node.clientAddress().toString(),
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        PlainLoginModule.class.getName()
                                + " required username=admin password=\"long enough secret\";"))) {
            admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1)))
                    .all()
                    .get();
            commit(admin, "private", "orders", 0, 0);

            if (told) {
                eventually(() -> assertThat(Scrape.of(node.ports().ops())).containsKey(records("private", "orders")));
            } else {
                assertThat(Scrape.of(node.ports().ops()).keySet())
                        .contains("headrace_group_lag_omitted")
                        .noneMatch(series -> series.contains("private"));
            }
        }
    }

    private static void createView(Admin admin) throws Exception {
        admin.createTopics(List.of(new NewTopic("few", -1, (short) -1)
                        .configs(Map.of("view.source", "orders", "view.where", "key == 'wanted'"))))
                .all()
                .get();
    }

    private long hoursAgo(int hours) {
        return nowMs - HOURS.toMillis(hours);
    }

    /** A busy machine may leave one scrape without its answers. */
    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(TestCluster.PATIENCE).untilAsserted(assertion);
    }

    private static void commit(Admin admin, String group, String topic, int partition, long offset) throws Exception {
        admin.alterConsumerGroupOffsets(
                        group, Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)))
                .all()
                .get();
    }

    private static String records(String group, String topic) {
        return "headrace_group_lag_records{group=\"" + group + "\",topic=\"" + topic + "\"}";
    }

    private static String seconds(String group, String topic) {
        return records(group, topic).replace("_records", "_seconds");
    }
}
