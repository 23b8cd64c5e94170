package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;

/** Whether a node's disk is nearly full. Only the controller hears that, and any node may place a new topic. */
public record RecordSpace(int nodeId, boolean nearlyFull) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (image.node(nodeId) == null) {
            return new Applied<>(image, Outcome.STALE);
        }
        return new Applied<>(
                image.withStanding(nodeId, image.standing(nodeId).withNearlyFull(nearlyFull)), Outcome.DONE);
    }
}
