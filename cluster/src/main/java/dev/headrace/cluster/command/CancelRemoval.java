package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import java.util.List;

/** Nodes that were leaving stay after all. What has been moved off them comes back only as balance demands. */
public record CancelRemoval(List<Integer> nodeIds) implements Command<Outcome> {
    public CancelRemoval {
        nodeIds = List.copyOf(nodeIds);
    }

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterImage next = image;
        for (int nodeId : nodeIds) {
            if (image.node(nodeId) == null) {
                return new Applied<>(image, Nodes.unknown(nodeId, image));
            }
            next = next.withStanding(nodeId, image.standing(nodeId).withLeaving(false));
        }
        return new Applied<>(next, Outcome.DONE);
    }
}
