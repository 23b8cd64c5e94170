package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.NodeEpoch;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;

/**
 * Dead nodes will not return, and all trace of them but a {@link Departure} goes: all of them or none. Those that have
 * left already are passed over.
 *
 * @param nodes as they were when the operator's request was checked
 * @param force even if they were seen within {@link #QUIET_MS}
 * @param acceptDataLoss even if they hold the last good copy of a partition
 */
public record ForgetNodes(List<NodeEpoch> nodes, long atMs, boolean force, boolean acceptDataLoss)
        implements Command<Outcome> {
    /** A node that was seen more recently may merely be restarting. */
    public static final long QUIET_MS = 60_000;

    public ForgetNodes {
        nodes = List.copyOf(nodes);
    }

    public static Outcome alive(int nodeId) {
        return new Outcome(
                Errors.POLICY_VIOLATION,
                "Node " + nodeId + " is alive, and only a dead node can be forgotten. To take it out with its data, run"
                        + " 'headrace node remove " + nodeId + "'");
    }

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterImage next = image;
        Set<Integer> gone = new TreeSet<>();
        for (NodeEpoch checked : nodes) {
            int nodeId = checked.nodeId();
            if (image.departure(nodeId) != null) {
                continue;
            }
            ClusterNode node = image.node(nodeId);
            if (node == null) {
                return new Applied<>(image, Nodes.unknown(nodeId, image));
            }
            Outcome outcome =
                    check(node, checked.epoch(), image.standing(nodeId).lastSeenAtMs());
            if (!outcome.isDone()) {
                return new Applied<>(image, outcome);
            }
            gone.add(nodeId);
            next = next.withDeparture(Departure.of(node, Departure.Reason.FORGOTTEN, atMs));
        }
        if (gone.isEmpty()) {
            return new Applied<>(image, Outcome.DONE);
        }
        if (next.nodes().stream().noneMatch(ClusterNode::isAlive)) {
            return new Applied<>(
                    image,
                    new Outcome(
                            Errors.BROKER_NOT_AVAILABLE, "No node is alive to take over; start one, then try again"));
        }
        var lost = new LostNodes(gone);
        List<String> atRisk = lost.partitionsAtRisk(image);
        if (!atRisk.isEmpty() && !acceptDataLoss) {
            return new Applied<>(image, lastCopies(atRisk));
        }
        return new Applied<>(lost.dropFrom(next), Outcome.DONE);
    }

    private Outcome check(ClusterNode node, long checkedEpoch, long lastSeenAtMs) {
        if (!node.isDead()) {
            return alive(node.id());
        }
        if (node.epoch() != checkedEpoch) {
            return new Outcome(
                    Errors.STALE_BROKER_EPOCH,
                    "Node " + node.id() + " has been running since it was checked. Make sure that it is gone for good,"
                            + " then try again");
        }
        // The time is recorded a moment after the death.
        long quietMs = lastSeenAtMs == 0 ? 0 : Math.max(0, atMs - lastSeenAtMs);
        if (quietMs < QUIET_MS && !force) {
            return new Outcome(
                    Errors.OPERATION_NOT_ATTEMPTED,
                    "Node " + node.id() + " was seen " + quietMs / 1000 + " s ago, and may only be restarting. Wait"
                            + " until a minute has passed, or give --force to 'headrace node forget'");
        }
        return Outcome.DONE;
    }

    private static Outcome lastCopies(List<String> partitions) {
        return new Outcome(
                Errors.NOT_ENOUGH_REPLICAS,
                "That would give up the last good copy of " + Nodes.some(partitions) + ". Bring the node back; or, to"
                        + " go on without those records, give --accept-data-loss to 'headrace node forget', at first"
                        + " with --dry-run, which lists every partition");
    }
}
