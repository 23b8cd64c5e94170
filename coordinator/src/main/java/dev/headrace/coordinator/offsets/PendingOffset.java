package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import org.jspecify.annotations.Nullable;

/**
 * An offset that counts only if its producer's open transaction commits. It is an ordinary record with a key of its
 * own, so that loading and compaction need to know nothing of transactions.
 */
public record PendingOffset(
        String groupId,
        PartitionId partition,
        long producerId,
        @Nullable CommittedOffset value) implements GroupRecord {
    PendingOffset removal() {
        return new PendingOffset(groupId, partition, producerId, null);
    }
}
