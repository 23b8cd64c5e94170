package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Holdings;
import dev.headrace.server.report.StandingNames;
import java.util.List;

/**
 * The result of draining, resuming, removing, keeping or healing nodes.
 *
 * @param changed false if all was so already
 */
public record NodeChange(String cluster, boolean dryRun, boolean changed, List<Node> nodes) {
    /**
     * One node, as the change leaves it.
     *
     * @param standing see {@link StandingNames}
     * @param leaders how many partitions it leads
     */
    public record Node(int id, String standing, int replicas, int leadersBefore, int leaders) {}

    static NodeChange between(ClusterImage before, ClusterImage after, List<Integer> nodeIds, boolean dryRun) {
        Holdings earlier = Holdings.of(before);
        Holdings later = Holdings.of(after);
        return new NodeChange(
                after.clusterName(),
                dryRun,
                nodeIds.stream()
                        .anyMatch(id -> !StandingNames.of(id, before).equals(StandingNames.of(id, after))
                                || before.standing(id).drain()
                                        != after.standing(id).drain()),
                nodeIds.stream()
                        .map(id -> new Node(
                                id,
                                StandingNames.of(id, after),
                                later.replicas(id),
                                earlier.leaderships(id),
                                later.leaderships(id)))
                        .toList());
    }
}
