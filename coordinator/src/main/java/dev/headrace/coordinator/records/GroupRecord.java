package dev.headrace.coordinator.records;

import dev.headrace.protocol.PartitionId;
import org.jspecify.annotations.Nullable;

/** One key of the offsets topic and its new value. Each type has a {@link RecordForm}. */
public interface GroupRecord {
    String groupId();

    /** Null removes the key. */
    @Nullable
    Object value();

    /** A group's position in a partition. The topic's id is in the key, so a re-created topic inherits nothing. */
    record Offset(
            String groupId, PartitionId partition, @Nullable CommittedOffset value) implements GroupRecord {}

    /** A part of the state of one kind of group. */
    interface Part extends GroupRecord {
        GroupKind kind();
    }

    /** The one part that every group of its kind has. Removing it removes the group, so the other parts go first. */
    interface Head extends Part {}
}
