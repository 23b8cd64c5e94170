package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Which offsets are no longer wanted: those of deleted topics, and old ones that no member reads (KIP-211, KIP-496) and no open transaction is about to replace. */
public final class OffsetExpiry {
    private OffsetExpiry() {}

    public static List<GroupRecord> removals(
            String groupId, Group group, OffsetStore store, ClusterView cluster, long nowMs) {
        long retentionMs = cluster.settings().offsets().retentionMs();
        long startMs = group.retentionStartMs();
        Predicate<String> isRead = group.subscription().orElse(topic -> true);
        Set<PartitionId> inTransactions =
                store.pendingOf(groupId).stream().map(PendingOffset::partition).collect(Collectors.toSet());
        Map<PartitionId, CommittedOffset> offsets = store.of(groupId);
        return store.removalOf(groupId, partition -> {
            KnownTopic topic = cluster.topic(partition.topicId());
            CommittedOffset offset = offsets.get(partition);
            boolean inUse = inTransactions.contains(partition) || (topic != null && isRead.test(topic.name()));
            return cluster.wasDeleted(partition.topicId())
                    || (!inUse && offset != null && isOld(offset, startMs, retentionMs, nowMs));
        });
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
