package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import java.util.List;
import java.util.Map;

/**
 * The first command of every cluster. Once one has been applied, the others do nothing. Replies with the id of the
 * cluster that there now is.
 *
 * @param founders the nodes that form it, each at epoch 0; they register afterwards, as at any start
 */
public record FormCluster(
        String clusterId,
        String clusterName,
        int formatLevel,
        Map<String, String> settings,
        List<ClusterNode> founders,
        List<NewTopic> internalTopics)
        implements Command<String> {

    @Override
    public Applied<String> applyTo(ClusterImage image) {
        if (image.isFormed()) {
            return new Applied<>(image, image.clusterId());
        }
        ClusterImage next =
                ClusterImage.unpopulated(clusterId, clusterName, formatLevel).withSettings(settings);
        for (ClusterNode founder : founders) {
            next = next.withNode(founder);
        }
        for (NewTopic topic : internalTopics) {
            next = next.withTopic(topic.in(next));
        }
        return new Applied<>(next, clusterId);
    }
}
