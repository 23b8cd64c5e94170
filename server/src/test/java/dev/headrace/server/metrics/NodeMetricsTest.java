package dev.headrace.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.TestNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeMetricsTest {
    @Test
    void metricsFollowWhatClientsDoAndAreAllInTheManual(@TempDir Path directory) throws Exception {
        try (var node = TestNode.start(directory);
                var producer = node.producer(Map.of());
                var admin = node.admin()) {
            Map<String, Double> before = Scrape.of(node.port());
            node.createTopic("orders", 3, Map.of("max.message.bytes", "2000"));
            producer.send(new ProducerRecord<>("orders", "x".repeat(1000))).get();
            assertThatThrownBy(() -> producer.send(new ProducerRecord<>("orders", "x".repeat(3000)))
                            .get())
                    .hasMessageContaining("RecordTooLarge");
            assertThatThrownBy(
                            () -> admin.deleteTopics(List.of("missing")).all().get())
                    .hasMessageContaining("UnknownTopic");
            admin.alterConsumerGroupOffsets(
                            "billing", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(0)))
                    .all()
                    .get();

            // The groups cannot be counted until the coordinator has loaded them all.
            Map<String, Double> after = await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> Scrape.of(node.port()),
                            all -> !all.get("headrace_groups{state=\"Empty\"}").isNaN());

            assertThat(after)
                    .containsEntry("headrace_requests_total{api=\"Produce\"}", 2.0)
                    .containsEntry("headrace_request_errors_total{api=\"Produce\",error=\"MESSAGE_TOO_LARGE\"}", 1.0)
                    .containsEntry(
                            "headrace_request_errors_total{api=\"DeleteTopics\",error=\"UNKNOWN_TOPIC_OR_PARTITION\"}",
                            1.0)
                    .containsEntry("headrace_topics", before.get("headrace_topics") + 1)
                    .containsEntry("headrace_partitions", before.get("headrace_partitions") + 3)
                    .containsEntry("headrace_groups{state=\"Empty\"}", 1.0)
                    .containsEntry("headrace_damaged_partitions", 0.0);
            assertThat(after.get("headrace_received_bytes_total")).isGreaterThan(4000);
            assertThat(after.get("headrace_stored_bytes")).isGreaterThan(1000);
            assertThat(after.get("headrace_journal_syncs_total"))
                    .isGreaterThan(before.get("headrace_journal_syncs_total"));
            assertThat(after.get("headrace_journal_sync_seconds_sum"))
                    .isGreaterThan(before.get("headrace_journal_sync_seconds_sum"));
            assertThat(after.get("headrace_request_seconds_bucket{api=\"Produce\",le=\"+Inf\"}"))
                    .isPositive();
            String manual = Files.readString(Path.of("../docs/operations.md"));
            assertThat(after.keySet())
                    .filteredOn(series -> series.startsWith("headrace_"))
                    .allSatisfy(series -> assertThat(manual)
                            .contains("`" + series.replaceAll("\\{.*", "").replaceAll("_(bucket|count|sum)$", "")));
        }
    }

    @Test
    void metricsFollowTransactions(@TempDir Path directory) throws Exception {
        try (var node = TestNode.start(directory);
                var steady = node.producer(Map.of("transactional.id", "steady"));
                var hasty = node.producer(Map.of("transactional.id", "hasty", "transaction.timeout.ms", 1))) {
            node.createTopic("orders", 1, Map.of());
            steady.initTransactions();
            hasty.initTransactions();
            steady.beginTransaction();
            steady.send(new ProducerRecord<>("orders", "committed")).get();
            steady.commitTransaction();
            steady.beginTransaction();
            steady.send(new ProducerRecord<>("orders", "aborted")).get();
            steady.abortTransaction();
            steady.beginTransaction();
            steady.send(new ProducerRecord<>("orders", "open")).get();
            hasty.beginTransaction();
            var unused = hasty.send(new ProducerRecord<>("orders", "out of time"));

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(Scrape.of(node.port()))
                            .containsEntry("headrace_transactions_ended_total{outcome=\"commit\"}", 1.0)
                            .containsEntry("headrace_transactions_ended_total{outcome=\"abort\"}", 2.0)
                            .containsEntry("headrace_transactions_timed_out_total", 1.0)
                            .containsEntry("headrace_transactions{state=\"open\"}", 1.0)
                            .containsEntry("headrace_transactions{state=\"completing\"}", 0.0)
                            .containsEntry("headrace_transactional_ids", 2.0)
                            .hasEntrySatisfying(
                                    "headrace_transaction_oldest_age_seconds",
                                    seconds -> assertThat(seconds).isBetween(1.0, 60.0)));
        }
    }
}
