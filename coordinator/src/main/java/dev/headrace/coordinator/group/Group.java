package dev.headrace.coordinator.group;

import dev.headrace.coordinator.records.GroupRecord;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.jspecify.annotations.Nullable;

/** What the offset store and the administrative requests need from a group of any kind. Refusals are thrown. */
public interface Group {
    /** Starts the clocks of a group that has been loaded. */
    void resume();

    /** The record that removes the group, once it is empty. */
    GroupRecord removal();

    ListedGroup listing();

    /** Whether it has no members, so that it may be deleted. */
    boolean isEmpty();

    /** Whether it is empty and nobody is about to join, so that it may go once its offsets have. */
    boolean isAbandoned();

    /** Refuses a commit from anyone who may not own the partitions. An accepted commit is a sign of life. */
    void admitCommit(String memberId, @Nullable String instanceId, int generationOrEpoch);

    /** Which topics the members read, by name. Empty if there are members whose topics the broker cannot know. */
    Optional<Predicate<String>> subscription();

    /** The earliest time from which the age of an offset counts (KIP-211), or {@link Long#MAX_VALUE} for not yet. */
    long retentionStartMs();
}
