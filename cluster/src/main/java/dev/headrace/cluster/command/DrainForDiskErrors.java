package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Standing;
import org.apache.kafka.common.protocol.Errors;

/**
 * A node no longer trusts its disk, and drains itself.
 *
 * @param maxDrained how many may be drained for this reason, so that a fault common to all does not drain them all
 */
public record DrainForDiskErrors(int nodeId, long incarnation, int maxDrained) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.incarnation() != incarnation) {
            return new Applied<>(image, Outcome.STALE);
        }
        Standing standing = image.standing(nodeId);
        if (standing.isDrained()) {
            return new Applied<>(image, Outcome.DONE);
        }
        if (!Nodes.isAnotherServing(nodeId, image)) {
            return new Applied<>(image, Nodes.lastInService(nodeId));
        }
        // One whose replicas are going elsewhere is being dealt with.
        long drained = image.nodes().stream()
                .map(each -> image.standing(each.id()))
                .filter(each -> each.drain() == Standing.Drain.DISK_ERRORS && !each.isBeingEmptied())
                .count();
        if (drained >= maxDrained) {
            return new Applied<>(
                    image,
                    new Outcome(
                            Errors.POLICY_VIOLATION,
                            "As many nodes have drained themselves as node.self.drain.max allows (" + maxDrained
                                    + "); resume one, or run 'headrace node drain " + nodeId + "'"));
        }
        return new VacateLeaderships(nodeId)
                .applyTo(image.withStanding(nodeId, standing.withDrain(Standing.Drain.DISK_ERRORS)));
    }
}
