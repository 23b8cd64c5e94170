package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Standing;

/** Ends a node's drain, whoever asked for it. Its leaderships come back as they do after a restart. */
public record ResumeNode(int nodeId) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (image.node(nodeId) == null) {
            return new Applied<>(image, Nodes.unknown(nodeId, image));
        }
        return new Applied<>(
                image.withStanding(nodeId, image.standing(nodeId).withDrain(Standing.Drain.NONE)), Outcome.DONE);
    }
}
