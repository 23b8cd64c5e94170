package dev.headrace.coordinator;

import dev.headrace.coordinator.claimed.ClaimedForms;
import dev.headrace.coordinator.claimed.ClaimedGroup;
import dev.headrace.coordinator.classic.ClassicForms;
import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.consumer.ConsumerForms;
import dev.headrace.coordinator.consumer.ConsumerGroup;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.offsets.OffsetForms;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecordCodec;
import java.util.List;

/** The kinds of group. Each lives in a package of its own, and is one line in each list here. */
public final class GroupKinds {
    public static final GroupRecordCodec CODEC = new GroupRecordCodec(List.of(
            OffsetForms.ALL, // 0x4801, and 0x4840 to 0x484f
            ClaimedForms.ALL, // 0x4820 to 0x482f
            ConsumerForms.ALL, // 0x4810 to 0x481f
            ClassicForms.ALL // 0x4802 to 0x480f
            ));

    private GroupKinds() {}

    /** A group to which no record has been applied yet. */
    static Group blank(GroupKind kind, String groupId, GroupHost host) {
        return switch (kind) {
            case CONSUMER -> new ConsumerGroup(groupId, host);
            case CLASSIC -> new ClassicGroup(groupId, host);
            case CLAIMED -> new ClaimedGroup(groupId, host);
        };
    }
}
