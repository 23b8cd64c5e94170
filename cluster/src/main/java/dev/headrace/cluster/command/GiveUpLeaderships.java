package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;

/**
 * A node can no longer write, as after a failed sync. Each partition that it leads goes to another in-sync replica, or
 * has no leader until the node registers again.
 */
public record GiveUpLeaderships(int nodeId, long nodeEpoch) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.epoch() != nodeEpoch) {
            return new Applied<>(image, Outcome.STALE);
        }
        return new Applied<>(Partitions.mapAll(image, this::handOver), Outcome.DONE);
    }

    private PartitionState handOver(PartitionState partition) {
        if (partition.leader() != nodeId) {
            return partition;
        }
        for (int candidate : partition.replicas()) {
            if (candidate != nodeId && partition.inSync().contains(candidate)) {
                return partition.ledBy(candidate);
            }
        }
        return partition.ledBy(PartitionState.NO_LEADER);
    }
}
