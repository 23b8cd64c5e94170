package dev.headrace.coordinator.group;

import dev.headrace.coordinator.records.GroupRecord;
import org.jspecify.annotations.Nullable;

/** Written only to be acknowledged. It is a tombstone and belongs to no group, so compaction leaves nothing of it. */
public record Confirmation() implements GroupRecord {
    /** This decision's replies leave only if this node still is the coordinator. */
    public static void require(GroupHost host) {
        host.effects().confirmEpoch(new Confirmation());
    }

    @Override
    public String groupId() {
        return "";
    }

    @Override
    public @Nullable Object value() {
        return null;
    }
}
