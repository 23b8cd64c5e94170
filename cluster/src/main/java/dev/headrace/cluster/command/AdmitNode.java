package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gives a data directory a place in the cluster. The id is chosen as the command is applied and
 * belongs to the directory from then on, so no number of repeats wastes or duplicates one; {@link
 * ClusterImage#nodeWithDirectory} tells which it is. Like a founder, the newcomer registers afterwards.
 *
 * <p>A newcomer at the peer address of dead members succeeds them.
 */
public record AdmitNode(Uuid directoryId, @Nullable String rack, NodeAddresses addresses, FormatLevels formatLevels)
        implements Command<Outcome> {
    public static final int MAX_NODES = 2_000;

    /** {@link Errors#DUPLICATE_BROKER_REGISTRATION} ends once the node in the way is dead; other refusals stand. */
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (image.nodeWithDirectory(directoryId) != null) {
            return new Applied<>(image, Outcome.DONE);
        }
        Outcome objection = objection(image);
        return objection == null ? new Applied<>(admit(image), Outcome.DONE) : new Applied<>(image, objection);
    }

    @Override
    public Deed asDone(Deed deed, ClusterImage after) {
        int id = Objects.requireNonNull(after.nodeWithDirectory(directoryId)).id();
        return new Deed(deed.action(), "node " + id, deed.detail());
    }

    private @Nullable Outcome objection(ClusterImage image) {
        if (!image.isFormed() || image.departureOf(directoryId) != null) {
            return new Outcome(Errors.BROKER_ID_NOT_REGISTERED, "The cluster has no place for this data directory");
        }
        if (!formatLevels.includes(image.formatLevel())) {
            return new Outcome(
                    Errors.UNSUPPORTED_VERSION,
                    "The format level is " + image.formatLevel() + " in the cluster, and this node supports "
                            + formatLevels.lowest() + " to " + formatLevels.highest()
                            + "; run a release that supports the cluster's");
        }
        if (image.nodes().size() >= MAX_NODES) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    "The cluster has " + MAX_NODES + " nodes, which is the limit; remove or forget one first");
        }
        return atThisAddress(image).stream()
                .filter(node -> !node.isDead())
                .findFirst()
                .map(node -> new Outcome(
                        Errors.DUPLICATE_BROKER_REGISTRATION,
                        "node " + node.id() + " at " + node.addresses().peer() + " has not been declared dead"))
                .orElse(null);
    }

    /** The members that have the newcomer's peer address. */
    public List<ClusterNode> atThisAddress(ClusterImage image) {
        Endpoint own = addresses.peer();
        return image.nodes().stream()
                .filter(node -> node.addresses().peer().port() == own.port()
                        && node.addresses().peer().host().equalsIgnoreCase(own.host()))
                .toList();
    }

    private ClusterImage admit(ClusterImage image) {
        int id = image.nextNodeId();
        ClusterImage next = image.withNode(new ClusterNode(id, 0, directoryId, rack, addresses, formatLevels));
        for (ClusterNode dead : atThisAddress(image)) {
            next = next.withStanding(dead.id(), image.standing(dead.id()).succeededBy(id));
        }
        return next;
    }
}
