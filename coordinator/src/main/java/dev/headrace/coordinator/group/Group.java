package dev.headrace.coordinator.group;

import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;

/** What the offset store and the administrative requests need from a group of any kind. Refusals are thrown. */
public interface Group {
    GroupKind kind();

    /** Takes a record of its own kind. After compaction, any other part may come before the head. */
    void apply(GroupRecord.Part record);

    /** Starts the clocks of a group that has been loaded. It writes nothing; {@link #clusterChanged} follows. */
    void resume();

    /**
     * Topics, nodes, settings or this group's rules may have changed. It is a decision of its own, and comes only to
     * groups that have members. Most changes concern few groups, so it must be cheap to find that out.
     */
    void clusterChanged();

    /** The records that remove the group once it is empty, its head last. They leave its offsets. */
    List<GroupRecord> removal();

    /** Stops the clocks of a group whose head has been removed. */
    void discard();

    /** By member id, with or without partitions. */
    Map<String, ClientIdentity> clients();

    /** Who may read each partition now, as far as the broker can know. */
    Map<PartitionId, Holder> holders();

    /**
     * Makes the members read the offsets that this decision has just written. Every member that speaks Kafka's protocol
     * next gets UNKNOWN_MEMBER_ID, and can commit nothing until it has joined again. It writes at most 8 MiB.
     */
    void endMemberships(Set<PartitionId> moved);

    /** For DescribeGroups. */
    DescribedGroup describe();

    ListedGroup listing();

    /** Whether it has no members, so that it may be deleted. */
    boolean isEmpty();

    /** Whether it is empty and nobody is about to join, so that it may go once its offsets have. */
    boolean isAbandoned();

    /** Refuses a commit from anyone who may not own the partitions. */
    void admitCommit(Committer committer, List<PartitionId> partitions);

    /** Refuses an OffsetFetch from a member that is out of date. Others send no id and a negative epoch. */
    default void admitFetch(OffsetFetchRequestGroup request) {}

    /** Which topics the members read, by name. Empty if there are members whose topics the broker cannot know. */
    Optional<Predicate<String>> subscription();

    /** The earliest time from which the age of an offset counts (KIP-211), or {@link Long#MAX_VALUE} for not yet. */
    long retentionStartMs();
}
