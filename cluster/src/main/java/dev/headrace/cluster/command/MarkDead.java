package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;

/** The controller has lost a node, which leaves every in-sync set. What it led goes to other candidates. */
public record MarkDead(int nodeId, long nodeEpoch) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.epoch() != nodeEpoch || node.isDead()) {
            return new Applied<>(image, Outcome.STALE);
        }
        ClusterImage next = image.withNode(node.died());
        return new Applied<>(
                Partitions.changeThoseOn(
                        nodeId,
                        next,
                        (topic, draft) ->
                                draft.leave(nodeId).elect(next::isAlive).forgetIfWorking(nodeId)),
                Outcome.DONE);
    }
}
