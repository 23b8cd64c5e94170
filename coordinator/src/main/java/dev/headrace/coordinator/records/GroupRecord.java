package dev.headrace.coordinator.records;

import dev.headrace.protocol.PartitionId;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** One key of the offsets topic and its new value. A null value removes the key. */
public sealed interface GroupRecord {
    String groupId();

    /** A group's position in a partition. The topic's id is in the key, so a re-created topic inherits nothing. */
    record Offset(
            String groupId, PartitionId partition, @Nullable CommittedOffset value) implements GroupRecord {}

    /** A classic group. Its members have keys of their own, so a change writes only what changed. */
    record Classic(String groupId, @Nullable Generation value) implements GroupRecord {}

    /** A member of a classic group. */
    record ClassicMember(
            String groupId, String memberId, @Nullable MemberProfile value) implements GroupRecord {}

    /** What the leader last assigned to a member. It counts only while the group is stable. */
    record ClassicAssignment(
            String groupId, String memberId, @Nullable Bytes value) implements GroupRecord {}
}
