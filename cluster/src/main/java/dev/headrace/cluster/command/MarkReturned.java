package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;

/** A node that was taken for dead is heard again, and has not restarted. It leads what has been waiting for it. */
public record MarkReturned(int nodeId, long nodeEpoch) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.epoch() != nodeEpoch || !node.isDead()) {
            return new Applied<>(image, Outcome.STALE);
        }
        ClusterImage next = image.withNode(node.returned())
                .withStanding(nodeId, image.standing(nodeId).back());
        return new Applied<>(
                Partitions.changeThoseOn(nodeId, next, (topic, draft) -> draft.elect(next::isAlive)), Outcome.DONE);
    }
}
