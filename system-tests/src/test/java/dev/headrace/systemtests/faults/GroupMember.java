package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Entry;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A static member that commits after every poll. It is closed before the broker restarts, since its next commit would
 * hide a lost one. Its worker owns the maps until then.
 */
final class GroupMember implements AutoCloseable {
    static final String GROUP = "readers";

    private final History history;
    private final Map<TopicPartition, OffsetAndMetadata> attempted = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> acknowledged = new HashMap<>();
    private final Consumer<byte[], byte[]> consumer;
    private final Worker worker;

    /** {@code committed} is what the group had before this member. */
    GroupMember(Broker broker, History history, Map<TopicPartition, OffsetAndMetadata> committed) {
        this.history = history;
        acknowledged.putAll(committed);
        attempted.putAll(committed);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrap(),
                "group.id",
                GROUP,
                "group.instance.id",
                "reader",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest");
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(history.topics());
        worker = new Worker("group-member", this::pollAndCommit);
    }

    void awaitCommits(int count) {
        worker.awaitSteps(count);
    }

    /** Each offset must be the last one acknowledged, or the one that was under way at the crash. */
    void assertKeptIn(Map<TopicPartition, OffsetAndMetadata> stored) {
        assertThat(stored.keySet()).containsAll(acknowledged.keySet());
        stored.forEach((partition, offset) -> assertThat(offset)
                .as("committed offset of %s", partition)
                .isIn(acknowledged.get(partition), attempted.get(partition)));
    }

    private boolean pollAndCommit() {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(Processes.PATIENCE);
            for (TopicPartition partition : records.partitions()) {
                records.records(partition)
                        .forEach(record -> history.of(partition).read(Entry.of(record)));
            }
            attempted.putAll(records.nextOffsets());
            consumer.commitSync(records.nextOffsets(), Processes.PATIENCE);
            acknowledged.putAll(records.nextOffsets());
            return !records.isEmpty();
        } catch (WakeupException closing) {
            return false;
        }
    }

    @Override
    public void close() {
        worker.requestStop();
        consumer.wakeup();
        try {
            worker.close();
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
