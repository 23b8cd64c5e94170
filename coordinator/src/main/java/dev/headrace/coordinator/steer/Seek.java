package dev.headrace.coordinator.steer;

import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The decisions that move a group's offsets, whether it runs, is empty or has yet to exist. */
public final class Seek {
    /** The other half of a decision is for ending the memberships. */
    static final int MAX_OFFSETS_BYTES = Effects.MAX_DECISION_BYTES / 2;

    /** More than an offset's record takes besides the group's id. */
    private static final int OFFSET_OVERHEAD_BYTES = 110;

    /** The group as the seek found it, with the offsets that it had for the partitions in question. */
    public record Before(boolean existed, boolean running, Map<PartitionId, Long> committed) {}

    private Seek() {}

    /** The topics with these names or, given none, those that the group holds or has offsets for. By name. */
    public static List<KnownTopic> topics(GroupHost host, String groupId, Set<String> named) {
        var topics = new ArrayList<KnownTopic>();
        for (String name : new TreeSet<>(named.isEmpty() ? topicsInUse(host, groupId) : named)) {
            KnownTopic topic = host.cluster().topic(name);
            if (topic == null) {
                throw new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + Text.quote(name) + ".");
            }
            topics.add(topic);
        }
        if (topics.isEmpty()) {
            throw new Refusal(
                    host.find(groupId) == null ? Errors.GROUP_ID_NOT_FOUND : Errors.INVALID_REQUEST,
                    "Group " + Text.quote(groupId) + " has no offsets and holds no partitions. Name a topic.");
        }
        checkSize(groupId, topics.stream().mapToLong(KnownTopic::partitionCount).sum());
        return topics;
    }

    /** Writes the offsets, which voids those that transactions have pending, and ends the memberships, in one batch. */
    public static Before decide(GroupHost host, String groupId, Map<PartitionId, Long> offsets, boolean dryRun) {
        checkSize(groupId, offsets.size());
        Group group = host.find(groupId);
        checkConsumers(groupId, group);
        var committed = new HashMap<PartitionId, Long>();
        host.offsetsOf(groupId).forEach((partition, offset) -> committed.put(partition, offset.offset()));
        committed.keySet().retainAll(offsets.keySet());
        var before = new Before(group != null, group != null && !group.isEmpty(), committed);
        if (dryRun) {
            return before;
        }
        long nowMs = host.effects().wallClockMs();
        Group moved = group != null ? group : host.create(ClassicGroup.creation(groupId, nowMs));
        offsets.forEach((partition, offset) -> host.effects()
                .write(new GroupRecord.Offset(groupId, partition, CommittedOffset.bare(offset, host.effects()))));
        moved.endMemberships(offsets.keySet());
        return before;
    }

    /** Refuses a group, such as that of Kafka Connect's workers, whose members share something other than partitions. */
    public static void checkConsumers(String groupId, @Nullable Group group) {
        if (group != null && group.subscription().isEmpty()) {
            throw new Refusal(
                    Errors.INCONSISTENT_GROUP_PROTOCOL,
                    "The members of group " + Text.quote(groupId) + " are not consumers but of the type "
                            + Text.quote(group.listing().protocolType()) + ". Use that application's own controls.");
        }
    }

    private static Set<String> topicsInUse(GroupHost host, String groupId) {
        var partitions = new HashSet<>(host.offsetsOf(groupId).keySet());
        Group group = host.find(groupId);
        if (group != null) {
            partitions.addAll(group.holders().keySet());
        }
        var names = new HashSet<String>();
        for (PartitionId partition : partitions) {
            KnownTopic topic = host.cluster().topic(partition.topicId());
            if (topic != null) {
                names.add(topic.name());
            }
        }
        return names;
    }

    private static void checkSize(String groupId, long partitionCount) {
        long most = MAX_OFFSETS_BYTES / (OFFSET_OVERHEAD_BYTES + WireText.sizeBytes(groupId));
        if (partitionCount > most) {
            throw new Refusal(
                    Errors.INVALID_COMMIT_OFFSET_SIZE,
                    "One seek can move " + most + " partitions of this group, not " + partitionCount
                            + ". Pause the group, and move a few topics at a time.");
        }
    }
}
