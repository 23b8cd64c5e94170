package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Finds the topics and partitions that a request names, or refuses it. */
final class Topics {
    private Topics() {}

    static @Nullable PartitionId find(TopicPartition named, ClusterView cluster) {
        KnownTopic topic = cluster.topic(named.topic());
        return topic != null && topic.has(named.partition()) ? new PartitionId(topic.id(), named.partition()) : null;
    }

    static KnownTopic existing(String name, ClusterView cluster) {
        KnownTopic topic = cluster.topic(name);
        if (topic == null) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic " + Text.quote(name) + " does not exist. Create it first.");
        }
        return topic;
    }

    static PartitionId inGroup(TopicPartition named, Terms terms, ClusterView cluster) {
        KnownTopic topic = existing(named.topic(), cluster);
        if (!terms.reads(topic.name())) {
            throw ClaimRefusal.conflict(
                    "TOPIC_NOT_IN_GROUP",
                    "The group does not read topic " + Text.quote(topic.name()) + ". Choose one of "
                            + listed(terms.topics()) + ".");
        }
        if (!topic.has(named.partition())) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic " + Text.quote(topic.name()) + " has no partition " + named.partition()
                            + ". Choose one from 0 to " + (topic.partitionCount() - 1) + ".");
        }
        return new PartitionId(topic.id(), named.partition());
    }

    static void checkAllowed(String topic, Terms terms, GroupRules rules) {
        if (!rules.allows(topic)) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The group's policy forbids topic " + Text.quote(topic) + ". Change it with 'group policy'.");
        }
        if (!rules.allowsTags(terms.tagsOf(topic))) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The group's policy allows only the tags " + listed(rules.allowedTags()) + ", and topic "
                            + Text.quote(topic) + " is read with " + tags(terms.tagsOf(topic))
                            + ". Choose among those, or change it with 'group policy'.");
        }
    }

    /** For a message. */
    static String tags(Set<String> tags) {
        return tags.isEmpty() ? "no tags" : listed(tags);
    }

    /** For a message. A long list is cut short. */
    static String listed(Collection<String> names) {
        return Text.quote(String.join(", ", names));
    }

    /** For the log. */
    static String nameOf(PartitionId partition, ClusterView cluster) {
        KnownTopic topic = cluster.topic(partition.topicId());
        return topic == null ? partition.toString() : topic.name() + "-" + partition.index();
    }
}
