package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** The offsets of the groups in one internal partition, committed and pending. The coordinator's thread owns it. */
public final class OffsetStore {
    private record Place(String groupId, PartitionId partition) {}

    private record Writer(PartitionId partition, long producerId) {}

    private final Map<String, Map<PartitionId, CommittedOffset>> byGroup = new HashMap<>();
    private final Map<String, Map<Writer, PendingOffset>> pendingByGroup = new HashMap<>();
    private final Map<Long, Map<Place, PendingOffset>> pendingByProducer = new HashMap<>();
    private int pendingCount;

    public void apply(GroupRecord.Offset record) {
        if (record.value() != null) {
            put(byGroup, record.groupId(), record.partition(), record.value());
        } else {
            remove(byGroup, record.groupId(), record.partition());
        }
    }

    public void apply(PendingOffset record) {
        var writer = new Writer(record.partition(), record.producerId());
        var place = new Place(record.groupId(), record.partition());
        if (record.value() != null) {
            put(pendingByGroup, record.groupId(), writer, record);
            pendingCount += put(pendingByProducer, record.producerId(), place, record) ? 1 : 0;
        } else {
            remove(pendingByGroup, record.groupId(), writer);
            pendingCount -= remove(pendingByProducer, record.producerId(), place) ? 1 : 0;
        }
    }

    /** A live view, which includes offsets of deleted topics until they are swept. */
    public Map<PartitionId, CommittedOffset> of(String groupId) {
        return Collections.unmodifiableMap(byGroup.getOrDefault(groupId, Map.of()));
    }

    /** How many records the group has here, pending ones included. */
    public int recordCount(String groupId) {
        return of(groupId).size()
                + pendingByGroup.getOrDefault(groupId, Map.of()).size();
    }

    /**
     * The records that remove a group's offsets of these partitions, in a list that the caller may add to. The pending
     * ones go first, so that one which is void never outlives the offset that made it so.
     */
    public List<GroupRecord> removalOf(String groupId, Predicate<PartitionId> partitions) {
        var records = new ArrayList<GroupRecord>();
        pendingOf(groupId).stream()
                .filter(pending -> partitions.test(pending.partition()))
                .forEach(pending -> records.add(pending.removal()));
        of(groupId).keySet().stream()
                .filter(partitions)
                .forEach(partition -> records.add(new GroupRecord.Offset(groupId, partition, null)));
        return records;
    }

    int pendingCount() {
        return pendingCount;
    }

    List<PendingOffset> pendingOf(String groupId) {
        return List.copyOf(pendingByGroup.getOrDefault(groupId, Map.of()).values());
    }

    List<PendingOffset> pendingOf(long producerId) {
        return List.copyOf(pendingByProducer.getOrDefault(producerId, Map.of()).values());
    }

    /** The partitions whose offset the end of a transaction may still change. */
    Set<PartitionId> unstable(String groupId) {
        var partitions = new HashSet<PartitionId>();
        pendingOf(groupId).stream().filter(this::stands).forEach(pending -> partitions.add(pending.partition()));
        return partitions;
    }

    /** False once a later commit or a seek has made it void. */
    boolean stands(PendingOffset pending) {
        CommittedOffset committed = of(pending.groupId()).get(pending.partition());
        return committed == null
                || committed.order() < Objects.requireNonNull(pending.value()).order();
    }

    /** Returns whether the key is new. */
    private static <A, K, V> boolean put(Map<A, Map<K, V>> maps, A owner, K key, V value) {
        return maps.computeIfAbsent(owner, absent -> new HashMap<>()).put(key, value) == null;
    }

    /** Returns whether the key was there. */
    private static <A, K, V> boolean remove(Map<A, Map<K, V>> maps, A owner, K key) {
        Map<K, V> map = maps.get(owner);
        if (map == null || map.remove(key) == null) {
            return false;
        }
        if (map.isEmpty()) {
            maps.remove(owner);
        }
        return true;
    }
}
