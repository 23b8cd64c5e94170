package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Adds partitions to a topic.
 *
 * @param firstIndex the number of partitions that the topic had when this was decided
 * @param replicas the node ids for each new partition
 * @param manual an operator chose them
 */
public record AddPartitions(
        Uuid topicId, int firstIndex, List<List<Integer>> replicas, int maxPartitions, boolean manual)
        implements Command<Outcome> {
    /** On nodes that the cluster chose. */
    public AddPartitions(Uuid topicId, int firstIndex, List<List<Integer>> replicas, int maxPartitions) {
        this(topicId, firstIndex, replicas, maxPartitions, false);
    }

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Outcome replyToRepeat(Outcome reply, ClusterImage image) {
        Topic topic = image.topic(topicId);
        boolean added = topic != null
                && topic.partitions().stream()
                        .skip(firstIndex)
                        .limit(replicas.size())
                        .map(PartitionState::replicas)
                        .toList()
                        .equals(replicas);
        return added ? Outcome.DONE : reply;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Topic topic = image.topic(topicId);
        if (topic == null || topic.partitions().size() != firstIndex) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (topic.internal()) {
            return new Applied<>(
                    image,
                    new Outcome(
                            Errors.INVALID_REQUEST,
                            topic.name()
                                    + " is an internal topic; its keys are spread by its number of partitions, which cannot change"));
        }
        Outcome outcome = Partitions.admit(image, replicas, maxPartitions);
        if (outcome.isDone()) {
            long shown = (long) replicas.size() * image.views().of(topicId).size();
            outcome = CreateViews.admit(CreateViews.partitionsOfViews(image), shown, maxPartitions);
        }
        if (!outcome.isDone()) {
            return new Applied<>(image, outcome);
        }
        List<PartitionState> partitions = new ArrayList<>(topic.partitions());
        partitions.addAll(Partitions.create(image, topic.overrides(), replicas, manual));
        return new Applied<>(image.withTopic(topic.withPartitions(partitions)), outcome);
    }
}
