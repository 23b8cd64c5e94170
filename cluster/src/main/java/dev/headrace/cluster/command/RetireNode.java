package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.Standing;

/** A node that is leaving, or whose place another has taken, holds no replica any more, and ceases to be a member. */
public record RetireNode(NodeEpoch emptied, long atMs) implements Command<Outcome> {
    /** Whether a node with this standing departs once it is empty. One that is merely healed may yet return. */
    public static boolean awaits(Standing standing) {
        return standing.leaving() || standing.successor() != Standing.NO_SUCCESSOR;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        int nodeId = emptied.nodeId();
        ClusterNode node = image.node(nodeId);
        Standing standing = image.standing(nodeId);
        if (node == null
                || node.epoch() != emptied.epoch()
                || !awaits(standing)
                || Holdings.of(image).replicas(nodeId) > 0) {
            return new Applied<>(image, Outcome.STALE);
        }
        Departure.Reason reason = standing.leaving() ? Departure.Reason.REMOVED : Departure.Reason.REPLACED;
        return new Applied<>(image.withDeparture(Departure.of(node, reason, atMs)), Outcome.DONE);
    }
}
