package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** What is stored of a classic group. Its members have keys of their own, so a change writes only what changed. */
public sealed interface ClassicRecord extends GroupRecord.Part {
    @Override
    default GroupKind kind() {
        return GroupKind.CLASSIC;
    }

    /** The group itself. */
    record State(String groupId, @Nullable Generation value) implements ClassicRecord, GroupRecord.Head {}

    /** A member. */
    record Member(String groupId, String memberId, @Nullable MemberProfile value) implements ClassicRecord {}

    /** Present while the members have less than their leader assigned: the digest of the policy that took it out. */
    record Trimmed(String groupId, @Nullable Long value) implements ClassicRecord {}

    /** What the leader last assigned to a member. It counts only while the group is stable. */
    record Assignment(
            String groupId, String memberId, @Nullable Bytes value) implements ClassicRecord {}
}
