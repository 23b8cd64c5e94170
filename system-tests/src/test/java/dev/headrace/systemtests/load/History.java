package dev.headrace.systemtests.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Processes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What the clients of one run were told. Any thread may call it. */
public final class History {
    /** The topic of this name is expected to be compacted, and all others to keep every record. */
    public static final String COMPACTED = "compacted";

    private final Anomalies anomalies = new Anomalies();
    private final Map<TopicPartition, PartitionHistory> partitions = new LinkedHashMap<>();
    private final GroupHistory group = new GroupHistory(Reader.GROUP, this);

    public History(List<String> topics, int partitionsEach) {
        for (String topic : topics) {
            for (int index = 0; index < partitionsEach; index++) {
                var partition = new TopicPartition(topic, index);
                partitions.put(
                        partition,
                        new PartitionHistory((kind, detail) -> anomalies.add(kind, partition + ": " + detail)));
            }
        }
    }

    public List<TopicPartition> partitions() {
        return List.copyOf(partitions.keySet());
    }

    public List<String> topics() {
        return partitions.keySet().stream()
                .map(TopicPartition::topic)
                .distinct()
                .toList();
    }

    public PartitionHistory of(TopicPartition partition) {
        return Objects.requireNonNull(partitions.get(partition));
    }

    /** The classic group that a {@link Reader} joins unless it is given another. */
    public GroupHistory group() {
        return group;
    }

    public Anomalies anomalies() {
        return anomalies;
    }

    /** Once the writers have finished: checks the replies, and what the leaders now serve. */
    public void checkAgainstLeaders(Map<String, Object> clientSettings) {
        partitions.forEach((partition, history) -> {
            List<Entry> stored = readAll(clientSettings, partition);
            history.checkReplies(stored);
            checkLog("its leader", partition, stored);
        });
    }

    /** After that, if the group was never rebalanced: checks that it got every record once, and in order. */
    public void checkReadOnce() {
        partitions.forEach(
                (partition, history) -> history.checkReadOnce(partition.topic().equals(COMPACTED)));
    }

    /** Once the writers have finished: whether the group has committed all that they wrote. */
    public boolean isConsumed() {
        return group.hasCommittedAll();
    }

    void checkReadAll(String reader, TopicPartition partition, Predicate<Entry> wasMissed) {
        of(partition).checkReadAll(reader, partition.topic().equals(COMPACTED), wasMissed);
    }

    public void checkLog(String source, TopicPartition partition, List<Entry> stored) {
        of(partition).checkLog(source, stored, partition.topic().equals(COMPACTED));
    }

    /** What a consumer gets from offset 0 to the end. */
    public static List<Entry> readAll(Map<String, Object> clientSettings, TopicPartition partition) {
        Map<String, Object> settings = new HashMap<>(clientSettings);
        settings.putAll(Map.of("auto.offset.reset", "none", "fetch.max.wait.ms", 10));
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
            List<Entry> entries = new ArrayList<>();
            while (consumer.position(partition) < endOffset) {
                var records = consumer.poll(Processes.PATIENCE);
                assertThat(records.nextOffsets())
                        .as("progress in %s", partition)
                        .isNotEmpty();
                records.forEach(record -> entries.add(Entry.of(record)));
            }
            return entries;
        }
    }
}
