package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Which offsets are no longer wanted: those of deleted topics, and old ones that no member reads (KIP-211, KIP-496). */
public final class OffsetExpiry {
    private OffsetExpiry() {}

    public static List<GroupRecord> removals(
            String groupId, Group group, OffsetStore store, ClusterView cluster, long nowMs) {
        long retentionMs = cluster.settings().offsets().retentionMs();
        long startMs = group.retentionStartMs();
        Predicate<String> isRead = group.subscription().orElse(topic -> true);
        var records = new ArrayList<GroupRecord>();
        store.of(groupId).forEach((partition, offset) -> {
            KnownTopic topic = cluster.topic(partition.topicId());
            boolean inUse = topic != null && isRead.test(topic.name());
            if (cluster.wasDeleted(partition.topicId()) || (!inUse && isOld(offset, startMs, retentionMs, nowMs))) {
                records.add(new GroupRecord.Offset(groupId, partition, null));
            }
        });
        return records;
    }

    private static boolean isOld(CommittedOffset offset, long startMs, long retentionMs, long nowMs) {
        if (startMs == Long.MAX_VALUE) {
            return false;
        }
        if (offset.expiresAtMs() != CommittedOffset.NO_EXPIRY_GIVEN) {
            return nowMs >= offset.expiresAtMs();
        }
        // Kafka counts only from when the group emptied, and so can drop an offset that an operator has just set.
        return nowMs - Math.max(startMs, offset.committedAtMs()) >= retentionMs;
    }
}
