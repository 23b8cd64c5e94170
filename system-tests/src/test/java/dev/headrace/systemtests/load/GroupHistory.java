package dev.headrace.systemtests.load;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What one group, of any kind, has read and committed of a history's topics. Any thread may call it. */
public final class GroupHistory {
    private record Commit(TopicPartition partition, long offset) {}

    private final String name;
    private final History history;
    private final Map<TopicPartition, BitSet> readOffsets = new HashMap<>();
    private final Map<TopicPartition, Long> committed = new HashMap<>();
    private final Set<Commit> unanswered = new HashSet<>();

    public GroupHistory(String name, History history) {
        this.name = name;
        this.history = history;
    }

    public String name() {
        return name;
    }

    public List<String> topics() {
        return history.topics();
    }

    public List<TopicPartition> partitions() {
        return history.partitions();
    }

    public synchronized void read(TopicPartition partition, Entry entry) {
        history.of(partition).read(entry);
        readOffsetsOf(partition).set(Math.toIntExact(entry.offset()));
    }

    /** The commit of this offset was acknowledged. */
    public synchronized void commit(TopicPartition partition, long offset) {
        committed.merge(partition, offset, Math::max);
    }

    /** In a claimed group, a commit that got no verdict may still arrive, even after a later one. */
    public synchronized void commitUnanswered(TopicPartition partition, long offset) {
        unanswered.add(new Commit(partition, offset));
    }

    /** The highest acknowledged commit since the last that came late, or -1. */
    public synchronized long floor(TopicPartition partition) {
        return committed.getOrDefault(partition, -1L);
    }

    public Map<TopicPartition, Long> floors(Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> floors = new HashMap<>();
        partitions.forEach(partition -> floors.put(partition, floor(partition)));
        return floors;
    }

    /** The floors are as they stood before the question was asked. */
    public void checkCommitted(Map<TopicPartition, Long> floors, Map<TopicPartition, OffsetAndMetadata> answers) {
        floors.forEach((partition, floor) -> {
            OffsetAndMetadata answer = answers.get(partition);
            checkCommitted(partition, floor, answer == null ? -1 : answer.offset());
        });
    }

    public synchronized void checkCommitted(TopicPartition partition, long floor, long answer) {
        if (answer >= floor) {
            return;
        }
        if (unanswered.contains(new Commit(partition, answer))) {
            // The next holder reads on from there.
            committed.put(partition, answer);
        } else {
            history.anomalies()
                    .add(Anomaly.COMMIT_WENT_BACK, name + " in " + partition + ": from " + floor + " to " + answer);
        }
    }

    /** Once the writers have finished: whether it has committed all that they wrote. */
    public boolean hasCommittedAll() {
        return history.partitions().stream()
                .allMatch(partition -> floor(partition) >= history.of(partition).acknowledgedCount());
    }

    /** After that and {@link History#checkAgainstLeaders}: checks that it passed over no record. */
    public synchronized void checkReadAll() {
        for (TopicPartition partition : history.partitions()) {
            BitSet read = readOffsetsOf(partition);
            history.checkReadAll(name, partition, entry -> !read.get(Math.toIntExact(entry.offset())));
        }
    }

    private BitSet readOffsetsOf(TopicPartition partition) {
        return readOffsets.computeIfAbsent(partition, first -> new BitSet());
    }
}
