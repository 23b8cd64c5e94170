package dev.headrace.server.groups;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OffsetsInTransactionsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @Test
    void offsetsCountOnceTheirTransactionCommitsAlsoAfterARestart(@TempDir Path directory) throws Exception {
        try (var node = TestNode.start(directory);
                var producer = node.producer(Map.of("transactional.id", "copier"));
                var consumer = node.consumer(Map.of("group.id", "copiers"));
                var admin = node.admin()) {
            node.createTopic(ORDERS.topic(), 1, Map.of());
            producer.initTransactions();

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(at(10), consumer.groupMetadata());
            producer.commitTransaction();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(at(20), consumer.groupMetadata());
            producer.abortTransaction();
            assertThat(consumer.committed(Set.of(ORDERS))).isEqualTo(at(10));

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(at(30), consumer.groupMetadata());
            node.restart();
            assertThat(admin.listConsumerGroupOffsets("copiers")
                            .partitionsToOffsetAndMetadata()
                            .get(60, SECONDS))
                    .isEqualTo(at(10));
            producer.commitTransaction();
            assertThat(consumer.committed(Set.of(ORDERS))).isEqualTo(at(30));
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> at(long offset) {
        return Map.of(ORDERS, new OffsetAndMetadata(offset));
    }
}
