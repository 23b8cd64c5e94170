package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.records.GroupRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;

/** A classic group as a value, for turning it into another kind and back. */
public record ClassicImage(
        String groupId, Generation generation, Map<String, MemberProfile> members, Map<String, Bytes> assignments) {
    /** Those that create the group. */
    public List<GroupRecord> records() {
        var records = new ArrayList<GroupRecord>();
        records.add(new ClassicRecord.State(groupId, generation));
        members.forEach((memberId, profile) -> records.add(new ClassicRecord.Member(groupId, memberId, profile)));
        assignments.forEach((memberId, bytes) -> records.add(new ClassicRecord.Assignment(groupId, memberId, bytes)));
        return records;
    }

    /** Whether it is within a classic group's limits. */
    public boolean fits() {
        var roster = new Roster(groupId);
        for (var member : members.entrySet()) {
            if (!roster.hasRoomFor(member.getKey(), member.getValue(), null)) {
                return false;
            }
            roster.apply(new ClassicRecord.Member(groupId, member.getKey(), member.getValue()));
        }
        return assignments.values().stream()
                        .mapToLong(bytes -> bytes.get().length)
                        .sum()
                <= Roster.MAX_GROUP_BYTES;
    }
}
