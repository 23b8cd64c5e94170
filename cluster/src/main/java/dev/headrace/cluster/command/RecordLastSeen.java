package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.NodeEpoch;

/** When a dead node was last heard. It is committed so that a change of controller does not start the count again. */
public record RecordLastSeen(NodeEpoch dead, long atMs) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(dead.nodeId());
        if (node == null || node.epoch() != dead.epoch() || !node.isDead()) {
            return new Applied<>(image, Outcome.STALE);
        }
        return new Applied<>(
                image.withStanding(node.id(), image.standing(node.id()).lastSeenAt(atMs)), Outcome.DONE);
    }
}
