package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;

/**
 * A node is stopping, or can no longer write. It leaves every in-sync set, and each partition that it leads goes to
 * another candidate or has no leader. It is not elected again until it has restarted.
 */
public record GiveUpLeaderships(int nodeId, long incarnation) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.incarnation() != incarnation) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (node.run().retired()) {
            return new Applied<>(image, Outcome.DONE);
        }
        ClusterImage next = image.withNode(node.retired());
        return new Applied<>(
                Partitions.changeThoseOn(
                        nodeId, next, (topic, draft) -> draft.leave(nodeId).elect(next::isAlive)),
                Outcome.DONE);
    }
}
