package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.server.report.StandingNames;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the removal of a node has come.
 *
 * @param standing see {@link StandingNames}; it is "leaving" until the removal ends, one way or another
 * @param gone it is no member any more
 * @param bytesLeft to be copied; null while the controller has not said
 * @param obstacles sentences that say what keeps replicas, or the vote, from moving
 */
public record Removal(
        String cluster,
        int node,
        String standing,
        boolean gone,
        int replicasLeft,
        @Nullable Long bytesLeft,
        List<String> obstacles) {
    static Removal of(int nodeId, ClusterImage image, Set<Integer> voters, MoveReport moves) {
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
                Stream.concat(
                                moves.obstacles().stream()
                                        .filter(obstacle -> obstacle.nodeId() == nodeId)
                                        .map(Obstacle::message),
                                replicasLeft == 0 ? whyItKeepsItsVote(nodeId, image, voters) : Stream.empty())
                        .toList());
    }

    /** Its replacement is promoted first, and only if the live voters would be a majority without that one. */
    private static Stream<String> whyItKeepsItsVote(int nodeId, ClusterImage image, Set<Integer> voters) {
        long alive = voters.stream().filter(image::isAlive).count();
        if (!voters.contains(nodeId) || 2 * alive > voters.size() + 1) {
            return Stream.empty();
        }
        return image.nodes().stream()
                .filter(node -> node.isDead()
                        && voters.contains(node.id())
                        && !image.standing(node.id()).isBeingEmptied())
                .map(dead -> "Node " + nodeId + " keeps its vote while node " + dead.id()
                        + ", another voter, is dead. Start, heal or forget that one.");
    }
}
