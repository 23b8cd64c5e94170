package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.common.protocol.Errors;

/** The rules for partitions that several commands share. */
final class Partitions {
    private Partitions() {}

    /** Whether the cluster has the room and the nodes for new partitions with these replicas. */
    static Outcome admit(ClusterImage image, List<List<Integer>> replicas, int maxPartitions) {
        if (replicas.size() > maxPartitions - image.partitionCount()) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    "The cluster has " + image.partitionCount() + " partitions, and " + replicas.size()
                            + " more would exceed max.partitions (" + maxPartitions + "); delete topics or raise it");
        }
        for (List<Integer> nodeIds : replicas) {
            for (int nodeId : nodeIds) {
                if (image.node(nodeId) == null) {
                    return new Outcome(
                            Errors.INVALID_REPLICA_ASSIGNMENT, "There is no node " + nodeId + " to hold a replica");
                }
            }
        }
        return Outcome.DONE;
    }

    static List<PartitionState> create(
            ClusterImage image, Map<String, String> overrides, List<List<Integer>> replicas, boolean manual) {
        int minimum = minInSync(image, overrides, replicas.get(0).size());
        return replicas.stream()
                .map(nodeIds -> startOn(PartitionState.initial(nodeIds, minimum, manual), image, overrides))
                .toList();
    }

    private static PartitionState startOn(PartitionState initial, ClusterImage image, Map<String, String> overrides) {
        List<Integer> nodeIds = initial.replicas();
        List<Integer> alive = nodeIds.stream().filter(image::isAlive).toList();
        if (alive.size() == nodeIds.size()) {
            return initial;
        }
        var draft = new PartitionDraft(initial, image, overrides).changeInSync(alive, List.of());
        nodeIds.stream().filter(nodeId -> !alive.contains(nodeId)).forEach(draft::leave);
        return draft.elect(image::isAlive).finishAsNew();
    }

    /** The topic with the committed state that follows from its settings. */
    static Topic withCurrentSettings(ClusterImage image, Topic topic) {
        Topic next = topic.mapPartitions(partition -> partition.assignment().isMoving()
                ? new PartitionDraft(partition, image, topic.overrides())
                        .recomputeMinimum()
                        .finish()
                : partition.withMinInSync(minInSync(
                        image,
                        topic.overrides(),
                        partition.replicas().size(),
                        partition.assignment().wantedReplicas())));
        return TopicSettings.syncsAppends(image.settingsOf(topic)) ? next : next.withPageCacheUsed();
    }

    /** Applies a change to every partition that has a replica on the node. */
    static ClusterImage changeThoseOn(
            int nodeId, ClusterImage image, BiFunction<Topic, PartitionDraft, PartitionDraft> change) {
        ClusterImage next = image;
        for (Topic topic : image.topics()) {
            next = next.withTopic(topic.mapPartitions(partition ->
                    partition.replicas().contains(nodeId)
                            ? change.apply(topic, new PartitionDraft(partition, image, topic.overrides()))
                                    .finish()
                            : partition));
        }
        return next;
    }

    /** A minimum that can never be met would stop the partition for good, so, as in Kafka, it means all replicas. */
    static int minInSync(ClusterImage image, Map<String, String> overrides, int replicaCount) {
        return minInSync(image, overrides, replicaCount, replicaCount);
    }

    /** Replicas that were lost count towards the default, so that losing them does not weaken what the rest promise. */
    static int minInSync(ClusterImage image, Map<String, String> overrides, int replicaCount, int wantedReplicas) {
        Settings settings = image.settings().forTopic(overrides, Math.max(replicaCount, wantedReplicas));
        return Math.min(settings.get(TopicSettings.MIN_INSYNC_REPLICAS), replicaCount);
    }
}
