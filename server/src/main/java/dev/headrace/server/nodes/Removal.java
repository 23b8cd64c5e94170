package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.server.report.StandingNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the removal of a node has come.
 *
 * @param standing see {@link StandingNames}; it is "leaving" until the removal ends, one way or another
 * @param gone it is no member any more
 * @param bytesLeft to be copied; null while the controller has not said
 * @param obstacles sentences that say what keeps replicas from moving
 */
public record Removal(
        String cluster,
        int node,
        String standing,
        boolean gone,
        int replicasLeft,
        @Nullable Long bytesLeft,
        List<String> obstacles) {
    static Removal of(int nodeId, ClusterImage image, MoveReport moves) {
        int replicasLeft = Holdings.of(image).replicas(nodeId);
        MoveReport.Emptying emptying = moves.measured() ? moves.emptying(nodeId) : null;
        Long bytesLeft = emptying == null ? null : emptying.bytesLeft();
        return new Removal(
                image.clusterName(),
                nodeId,
                StandingNames.of(nodeId, image),
                image.departure(nodeId) != null,
                replicasLeft,
                replicasLeft == 0 ? Long.valueOf(0) : bytesLeft,
                moves.obstacles().stream()
                        .filter(obstacle -> obstacle.nodeId() == nodeId)
                        .map(Obstacle::message)
                        .toList());
    }
}
