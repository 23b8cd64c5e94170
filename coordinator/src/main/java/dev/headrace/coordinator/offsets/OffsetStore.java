package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The offsets of the groups in one internal partition. The coordinator's thread owns it. */
public final class OffsetStore {
    private final Map<String, Map<PartitionId, CommittedOffset>> byGroup = new HashMap<>();

    public void apply(GroupRecord.Offset record) {
        if (record.value() != null) {
            byGroup.computeIfAbsent(record.groupId(), id -> new HashMap<>()).put(record.partition(), record.value());
            return;
        }
        Map<PartitionId, CommittedOffset> offsets = byGroup.get(record.groupId());
        if (offsets != null) {
            offsets.remove(record.partition());
            if (offsets.isEmpty()) {
                byGroup.remove(record.groupId());
            }
        }
    }

    /** A live view, which includes offsets of deleted topics until they are swept. */
    public Map<PartitionId, CommittedOffset> of(String groupId) {
        return Collections.unmodifiableMap(byGroup.getOrDefault(groupId, Map.of()));
    }

    /** The records that remove all of a group's offsets, in a list that the caller may add to. */
    public List<GroupRecord> removalOf(String groupId) {
        var records = new ArrayList<GroupRecord>();
        of(groupId).keySet().forEach(partition -> records.add(new GroupRecord.Offset(groupId, partition, null)));
        return records;
    }
}
