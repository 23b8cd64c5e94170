package dev.headrace.coordinator.group;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The groups and offsets of one partition of the offsets topic, as each kind sees them. Only decisions may call it. */
public interface GroupHost {
    Effects<GroupRecord> effects();

    ClusterView cluster();

    /** An id that has never been drawn before. */
    UUID newId();

    @Nullable
    Group find(String groupId);

    /** The action must not write. */
    void forEachGroup(BiConsumer<String, Group> action);

    /** The group, or a refusal with GROUP_ID_NOT_FOUND. */
    Group existing(String groupId);

    /**
     * Writes the head of a new group. An empty group of another kind gives way and leaves its offsets; one with members
     * is a refusal with INCONSISTENT_GROUP_PROTOCOL. A bad id and a full partition are refusals too.
     */
    Group create(GroupRecord.Head head);

    /** A live view. Write {@link GroupRecord.Offset}s to change it. */
    Map<PartitionId, CommittedOffset> offsetsOf(String groupId);

    /**
     * Does slow work on another thread, so it may touch only what is immutable. The outcome gets a decision of its own,
     * unless this coordinator has lost the partition by then. The group may be gone.
     */
    <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed);
}
