package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.faults.Writers.Entry;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A static member that commits after every poll. It is closed before the broker restarts, since its next commit would
 * hide a lost one. Its worker owns the maps until then.
 */
final class GroupMember implements AutoCloseable {
    static final String GROUP = "readers";

    private final Map<TopicPartition, List<Entry>> seen = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> attempted = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> acknowledged = new HashMap<>();
    private final Consumer<String, byte[]> consumer;
    private final Worker worker;

    /** {@code committed} is what the group had before this member. */
    GroupMember(Broker broker, List<String> topics, Map<TopicPartition, OffsetAndMetadata> committed) {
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
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(topics);
        worker = new Worker("group-member", this::pollAndCommit);
    }

    void awaitCommits(int count) {
        worker.awaitSteps(count);
    }

    Map<TopicPartition, List<Entry>> seen() {
        return seen;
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
            ConsumerRecords<String, byte[]> records = consumer.poll(Processes.PATIENCE);
            for (TopicPartition partition : records.partitions()) {
                List<Entry> entries = seen.computeIfAbsent(partition, first -> new ArrayList<>());
                records.records(partition).forEach(record -> entries.add(Entry.of(record)));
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
