package dev.headrace.server;

import static dev.headrace.server.TestCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class MovesTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);

    @TempDir
    Path root;

    @Test
    void recordsAndCommittedOffsetsFollowTheirPartitionsUnderLoadAndNoFileStaysBehind() throws Exception {
        try (var cluster =
                        TestCluster.start(root, 3, TestCluster.heldStill(Map.of("offsets.topic.num.partitions", "1")));
                Admin admin = cluster.admin()) {
            admin.createTopics(List.of(new NewTopic(ORDERS.topic(), Map.of(0, List.of(1)))))
                    .all()
                    .get();
            Map<TopicPartition, OffsetAndMetadata> committed = Map.of(ORDERS, new OffsetAndMetadata(7));
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> admin.alterConsumerGroupOffsets("readers", committed)
                            .all()
                            .get());
            var done = new AtomicBoolean();
            var sent = CompletableFuture.supplyAsync(() -> produce(cluster, done), task -> new Thread(task).start());

            try {
                for (List<Integer> target : List.of(List.of(1, 2), List.of(1, 2, 3), List.of(2), List.of(3))) {
                    move(admin, target);
                    assertThat(admin.listConsumerGroupOffsets("readers")
                                    .partitionsToOffsetAndMetadata()
                                    .get())
                            .isEqualTo(committed);
                }
            } finally {
                done.set(true);
            }

            assertEachIsAtItsOffset(cluster, sent.get());
            // A walk fails if it meets a file that is just being deleted.
            await().atMost(PATIENCE).ignoreException(UncheckedIOException.class).untilAsserted(() -> {
                try (Stream<Path> files = Files.walk(root)) {
                    assertThat(files.filter(file -> file.getParent().endsWith("segments")))
                            .isNotEmpty()
                            .allMatch(file -> file.startsWith(cluster.directory(3)));
                }
            });
        }
    }

    private static void move(Admin admin, List<Integer> target) throws Exception {
        var to = Optional.of(new NewPartitionReassignment(target));
        admin.alterPartitionReassignments(Map.of(ORDERS, to, OFFSETS, to)).all().get();
        await().atMost(PATIENCE)
                .until(() ->
                        admin.listPartitionReassignments().reassignments().get().isEmpty());
    }

    /** With {@code acks=1}, so a record that an outgoing leader kept to itself would be missed. */
    private static List<Future<RecordMetadata>> produce(TestCluster cluster, AtomicBoolean done) {
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        try (var producer = cluster.producer(Map.of("acks", "1", "enable.idempotence", false, "linger.ms", 0))) {
            do {
                for (int i = 0; i < 10; i++) {
                    sent.add(producer.send(new ProducerRecord<>(ORDERS.topic(), Integer.toString(sent.size()))));
                }
                producer.flush();
            } while (!done.get());
        }
        return sent;
    }

    private static void assertEachIsAtItsOffset(TestCluster cluster, List<Future<RecordMetadata>> sent)
            throws Exception {
        List<String> stored = new ArrayList<>();
        try (var consumer = cluster.consumer(Map.of())) {
            consumer.assign(List.of(ORDERS));
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> stored.add(record.value()));
                return stored.size() >= sent.size();
            });
        }
        assertThat(stored).hasSameSizeAs(sent);
        for (int i = 0; i < sent.size(); i++) {
            assertThat(stored.get((int) sent.get(i).get().offset())).isEqualTo(Integer.toString(i));
        }
    }
}
