package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Standing;

/**
 * An operator takes a node out of service for maintenance. It keeps its replicas and passes on its leaderships. A dead
 * node can be drained too, which says that it will be back: it is not healed, unless another has taken its place.
 */
public record DrainNode(int nodeId) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (image.node(nodeId) == null) {
            return new Applied<>(image, Nodes.unknown(nodeId, image));
        }
        if (image.isServing(nodeId) && !Nodes.isAnotherServing(nodeId, image)) {
            return new Applied<>(image, Nodes.lastInService(nodeId));
        }
        Standing standing = image.standing(nodeId).withDrain(Standing.Drain.OPERATOR);
        if (standing.successor() == Standing.NO_SUCCESSOR) {
            standing = standing.back().lastSeenAt(standing.lastSeenAtMs());
        }
        return new VacateLeaderships(nodeId).applyTo(image.withStanding(nodeId, standing));
    }
}
