package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is stored of a claimed group. */
sealed interface ClaimedRecord extends GroupRecord.Part {
    @Override
    default GroupKind kind() {
        return GroupKind.CLAIMED;
    }

    /** The group itself. */
    record OfTerms(String groupId, @Nullable Terms value) implements ClaimedRecord, GroupRecord.Head {}

    /** A member. */
    record OfMember(
            String groupId, String memberId, @Nullable Member value) implements ClaimedRecord {}

    /** A claim. */
    record OfClaim(
            String groupId, PartitionId partition, @Nullable Claim value) implements ClaimedRecord {}

    /** The start offsets that a member brought, until the start. */
    record OfStart(
            String groupId, String memberId, @Nullable Map<PartitionId, Long> value) implements ClaimedRecord {}

    /** The latest pause order. */
    record OfPause(String groupId, Order.@Nullable Pause value) implements ClaimedRecord {}
}
