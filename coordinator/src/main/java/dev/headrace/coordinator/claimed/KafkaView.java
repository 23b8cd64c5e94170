package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.MessageUtil;

/**
 * A claimed group as Kafka's tools see it. They list only the types and protocols that they know, so it passes for a
 * classic group of consumers, and its kind shows as its assignor.
 */
final class KafkaView {
    private static final short VERSION = 0;

    private KafkaView() {}

    static ListedGroup listing(Roster roster, ClusterView cluster) {
        return new ListedGroup()
                .setGroupId(roster.groupId())
                .setProtocolType(ConsumerBytes.PROTOCOL_TYPE)
                .setGroupState(stateOf(roster, cluster))
                .setGroupType(GroupKind.CLASSIC.label());
    }

    static DescribedGroup described(Roster roster, ClusterView cluster) {
        var group = new DescribedGroup()
                .setGroupId(roster.groupId())
                .setGroupState(stateOf(roster, cluster))
                .setProtocolType(ConsumerBytes.PROTOCOL_TYPE)
                .setProtocolData(GroupKind.CLAIMED.label());
        byte[] subscription = MessageUtil.toVersionPrefixedBytes(
                VERSION,
                new ConsumerProtocolSubscription().setTopics(roster.terms().topics()));
        roster.members()
                .forEach((memberId, member) -> group.members()
                        .add(new DescribedGroupMember()
                                .setMemberId(memberId)
                                .setClientId(member.client().clientId())
                                .setClientHost(member.client().host())
                                .setMemberMetadata(subscription)
                                .setMemberAssignment(
                                        assignment(roster.claimsOf(member).keySet(), cluster))));
        return group;
    }

    private static byte[] assignment(Set<PartitionId> held, ClusterView cluster) {
        var byTopic = new TreeMap<String, TreeSet<Integer>>();
        for (PartitionId partition : held) {
            KnownTopic topic = cluster.topic(partition.topicId());
            if (topic != null) {
                byTopic.computeIfAbsent(topic.name(), name -> new TreeSet<>()).add(partition.index());
            }
        }
        var assignment = new ConsumerProtocolAssignment();
        byTopic.forEach((topic, indexes) -> assignment
                .assignedPartitions()
                .add(new ConsumerProtocolAssignment.TopicPartition()
                        .setTopic(topic)
                        .setPartitions(List.copyOf(indexes))));
        return MessageUtil.toVersionPrefixedBytes(VERSION, assignment);
    }

    private static String stateOf(Roster roster, ClusterView cluster) {
        if (roster.members().isEmpty()) {
            return "Empty";
        }
        return roster.openness(cluster.rulesOf(roster.groupId())) == Openness.OPEN ? "Stable" : "PreparingRebalance";
    }
}
