package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import org.jspecify.annotations.Nullable;

/** What is stored of a server-assigned group. Each member has three keys, so a change writes only what changed. */
sealed interface ConsumerGroupRecord extends GroupRecord.Part {
    @Override
    default GroupKind kind() {
        return GroupKind.CONSUMER;
    }

    /** The group itself. */
    record State(String groupId, @Nullable Epochs value) implements ConsumerGroupRecord, GroupRecord.Head {}

    /** A member. */
    record Profile(
            String groupId, String memberId, @Nullable Member value) implements ConsumerGroupRecord {}

    /** What a member should have. */
    record Target(String groupId, String memberId, @Nullable PartitionSet value) implements ConsumerGroupRecord {}

    /** What a member has. */
    record Held(String groupId, String memberId, @Nullable Holding value) implements ConsumerGroupRecord {}
}
