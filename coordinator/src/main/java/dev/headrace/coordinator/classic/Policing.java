package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.group.GroupRules;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.utils.Bytes;

/**
 * Holds a classic group of consumers to its policy. Its leader assigns, knowing nothing of the policy, so what that
 * forbids is taken out of each assignment on its way to the member. Taking out can never give a partition two owners.
 */
record Policing(Roster roster, GroupRules rules) {
    /** Stands for the policy in a stored record. The hash codes of sets and strings are the same in every JVM. */
    long digest() {
        return ((long) rules.minMembers() << Integer.SIZE)
                | Integer.toUnsignedLong(rules.allowedTopics().hashCode());
    }

    /** Whether a joiner names a forbidden topic. One that it named before the rule was made is only withheld. */
    boolean forbids(Join join) {
        if (rules.allowedTopics().isEmpty() || !ConsumerBytes.PROTOCOL_TYPE.equals(join.protocolType())) {
            return false;
        }
        Set<String> topics = topicsOf(join.profile());
        MemberProfile before = roster.members().get(join.memberId());
        if (before != null) {
            topics.removeAll(topicsOf(before));
        }
        return !topics.stream().allMatch(rules::allows);
    }

    /** Whether a stable group has been given more, or perhaps less, than the policy now allows. */
    boolean needsNewRound() {
        Long trimmedUnder = roster.trimmedUnder();
        if (trimmedUnder != null) {
            return trimmedUnder != digest();
        }
        return isOfConsumers()
                && !rules.allowedTopics().isEmpty()
                && roster.members().keySet().stream()
                        .flatMap(memberId -> held(memberId).stream())
                        .anyMatch(partition -> !rules.allows(partition.topic()));
    }

    /** The assignment as the member is to get it: the same bytes, unless something had to be taken out. */
    Bytes trim(String memberId, Bytes given) {
        boolean tooFew = roster.members().size() < rules.minMembers();
        if (!isOfConsumers() || (!tooFew && rules.allowedTopics().isEmpty())) {
            return given;
        }
        ConsumerProtocolAssignment assignment = ConsumerBytes.assignment(given).orElse(null);
        if (assignment == null) {
            return given;
        }
        Set<TopicPartition> held = held(memberId);
        var kept = new ConsumerProtocolAssignment().setUserData(assignment.userData());
        boolean trimmed = false;
        for (var topic : assignment.assignedPartitions()) {
            List<Integer> indexes = new ArrayList<>(topic.partitions());
            trimmed |= indexes.removeIf(index -> !rules.allows(topic.topic())
                    || (tooFew && !held.contains(new TopicPartition(topic.topic(), index))));
            if (!indexes.isEmpty()) {
                kept.assignedPartitions()
                        .add(new ConsumerProtocolAssignment.TopicPartition()
                                .setTopic(topic.topic())
                                .setPartitions(indexes));
            }
        }
        // All versions so far have the same fields.
        short version = (short)
                Math.min(ByteBuffer.wrap(given.get()).getShort(), ConsumerProtocolAssignment.HIGHEST_SUPPORTED_VERSION);
        return trimmed ? Bytes.wrap(MessageUtil.toVersionPrefixedBytes(version, kept)) : given;
    }

    private boolean isOfConsumers() {
        return ConsumerBytes.PROTOCOL_TYPE.equals(roster.generation().protocolType());
    }

    private Set<TopicPartition> held(String memberId) {
        var held = new HashSet<TopicPartition>();
        ConsumerBytes.assignment(roster.assignment(memberId))
                .ifPresent(assignment -> assignment
                        .assignedPartitions()
                        .forEach(topic -> topic.partitions()
                                .forEach(index -> held.add(new TopicPartition(topic.topic(), index)))));
        return held;
    }

    private static Set<String> topicsOf(MemberProfile profile) {
        var topics = new HashSet<String>();
        for (Protocol protocol : profile.protocols()) {
            ConsumerBytes.subscription(protocol.metadata(), (short) 0)
                    .map(ConsumerProtocolSubscription::topics)
                    .ifPresent(topics::addAll);
        }
        return topics;
    }
}
