package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.Standing;
import dev.headrace.protocol.Text;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/**
 * Dead nodes are to have their replicas rebuilt elsewhere and their votes given to others. They stay members.
 *
 * @param approved an operator has asked for it
 */
public record HealNodes(List<NodeEpoch> nodes, boolean approved) implements Command<Outcome> {
    public HealNodes {
        nodes = List.copyOf(nodes);
    }

    /**
     * Whether the node's whole rack is down. That is more likely a switch or the power than the disks, and copying a
     * rack's data could swamp the nodes that are left.
     */
    public static boolean needsApproval(ClusterNode node, ClusterImage image) {
        String rack = node.rack();
        return rack != null
                && image.nodes().stream()
                        .filter(each -> rack.equals(each.rack()))
                        .allMatch(ClusterNode::isDead);
    }

    @Override
    public boolean isAdministrative() {
        return approved;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterImage next = image;
        for (NodeEpoch node : nodes) {
            Outcome outcome = check(node, image);
            if (!outcome.isDone()) {
                return new Applied<>(image, outcome);
            }
            next = next.withStanding(
                    node.nodeId(), image.standing(node.nodeId()).beingHealed());
        }
        return new Applied<>(next, Outcome.DONE);
    }

    private Outcome check(NodeEpoch checked, ClusterImage image) {
        int nodeId = checked.nodeId();
        ClusterNode node = image.node(nodeId);
        if (node == null) {
            return Nodes.unknown(nodeId, image);
        }
        if (!node.isDead()) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    "Node " + nodeId + " is alive, so there is nothing to heal. To empty it, run 'headrace node remove "
                            + nodeId + "'");
        }
        if (node.epoch() != checked.epoch()) {
            return Outcome.STALE;
        }
        Standing standing = image.standing(nodeId);
        if (standing.healing()) {
            return Outcome.DONE;
        }
        // A node that drained itself is not in maintenance, and its disk is the least likely to come back.
        if (standing.drain() == Standing.Drain.OPERATOR) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    "Node " + nodeId + " is drained, so it is expected back; run 'headrace node resume " + nodeId
                            + "' first");
        }
        if (!approved && needsApproval(node, image)) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    "All of rack " + Text.quote(node.rack()) + " is down, so node " + nodeId
                            + " is healed only once that is approved with 'headrace node heal'");
        }
        return Outcome.DONE;
    }
}
