package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.command.HealNodes;
import java.util.Objects;

/** One word for what has been decided about a node, present or former. Scripts depend on these words. */
public final class StandingNames {
    public static final String IN_SERVICE = "in-service";
    public static final String LEAVING = "leaving";
    public static final String REMOVED = "removed";

    private StandingNames() {}

    public static String of(int nodeId, ClusterImage image) {
        Departure departure = image.departure(nodeId);
        if (departure == null) {
            return ofMember(Objects.requireNonNull(image.node(nodeId)), image);
        }
        return switch (departure.reason()) {
            case REMOVED -> REMOVED;
            case FORGOTTEN -> "forgotten";
            case REPLACED -> "replaced";
            case SHUT_OUT -> "shut-out";
        };
    }

    private static String ofMember(ClusterNode node, ClusterImage image) {
        Standing standing = image.standing(node.id());
        if (standing.leaving()) {
            return LEAVING;
        }
        if (standing.healing()) {
            return standing.successor() == Standing.NO_SUCCESSOR ? "healing" : "being-replaced";
        }
        if (standing.drain() == Standing.Drain.OPERATOR) {
            return "drained";
        }
        if (node.isDead() && HealNodes.needsApproval(node, image)) {
            return "rack-down";
        }
        return standing.isDrained() ? "disk-errors" : IN_SERVICE;
    }
}
