package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.utils.Bytes;

/** A server-assigned group's state in the shape of Kafka's replies. */
final class Replies {
    private static final byte CLASSIC_MEMBER = 0;
    private static final byte CONSUMER_MEMBER = 1;

    private Replies() {}

    static ConsumerGroupHeartbeatResponseData refused(Refusal refusal) {
        return new ConsumerGroupHeartbeatResponseData()
                .setErrorCode(refusal.error().code())
                .setErrorMessage(refusal.getMessage());
    }

    static ConsumerGroupHeartbeatResponseData.Assignment assignment(Set<PartitionId> partitions) {
        var assignment = new ConsumerGroupHeartbeatResponseData.Assignment();
        PartitionSet.of(partitions)
                .byTopic()
                .forEach((topicId, indexes) -> assignment
                        .topicPartitions()
                        .add(new ConsumerGroupHeartbeatResponseData.TopicPartitions()
                                .setTopicId(topicId)
                                .setPartitions(indexes)));
        return assignment;
    }

    /** What a leader would have sent, in the version of the member's own subscription. */
    static Bytes classicAssignment(Member member, Holding holding, ClusterView cluster) {
        var assignment = new ConsumerProtocolAssignment();
        forEachTopic(
                holding.assigned().keySet(),
                cluster,
                (topic, indexes) -> assignment
                        .assignedPartitions()
                        .add(new ConsumerProtocolAssignment.TopicPartition()
                                .setTopic(topic.name())
                                .setPartitions(indexes)));
        short spoken = ByteBuffer.wrap(
                        member.asClassic().protocols().get(0).metadata().get())
                .getShort();
        short version = (short) Math.min(spoken, ConsumerProtocolAssignment.HIGHEST_SUPPORTED_VERSION);
        return Bytes.wrap(MessageUtil.toVersionPrefixedBytes(version, assignment));
    }

    static DescribedGroup described(Roster roster, ClusterView cluster) {
        var group = new DescribedGroup()
                .setGroupId(roster.groupId())
                .setGroupState(roster.state())
                .setGroupEpoch(roster.epochs().group())
                .setAssignmentEpoch(roster.epochs().assignment())
                .setAssignorName(Survey.chooseAssignor(
                        roster.members().values().stream(),
                        cluster.settings().assigned().assignors()));
        roster.members()
                .forEach((memberId, member) -> group.members()
                        .add(new ConsumerGroupDescribeResponseData.Member()
                                .setMemberId(memberId)
                                .setInstanceId(member.instanceId())
                                .setRackId(member.rack())
                                .setMemberEpoch(roster.holding(memberId).epoch())
                                .setClientId(member.client().clientId())
                                .setClientHost(member.client().host())
                                .setSubscribedTopicNames(member.interest().topics())
                                .setSubscribedTopicRegex(member.interest().regex())
                                .setAssignment(
                                        described(roster.holding(memberId).all(), cluster))
                                .setTargetAssignment(described(roster.target(memberId), cluster))
                                .setMemberType(member.isClassic() ? CLASSIC_MEMBER : CONSUMER_MEMBER)));
        return group;
    }

    private static ConsumerGroupDescribeResponseData.Assignment described(
            Set<PartitionId> partitions, ClusterView cluster) {
        var assignment = new ConsumerGroupDescribeResponseData.Assignment();
        forEachTopic(
                partitions,
                cluster,
                (topic, indexes) -> assignment
                        .topicPartitions()
                        .add(new ConsumerGroupDescribeResponseData.TopicPartitions()
                                .setTopicId(topic.id())
                                .setTopicName(topic.name())
                                .setPartitions(indexes)));
        return assignment;
    }

    /** Leaves out the topics that are gone. */
    private static void forEachTopic(
            Set<PartitionId> partitions, ClusterView cluster, BiConsumer<KnownTopic, List<Integer>> action) {
        PartitionSet.of(partitions).byTopic().forEach((topicId, indexes) -> {
            KnownTopic topic = cluster.topic(topicId);
            if (topic != null) {
                action.accept(topic, indexes);
            }
        });
    }
}
