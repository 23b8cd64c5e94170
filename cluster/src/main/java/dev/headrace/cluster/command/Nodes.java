package dev.headrace.cluster.command;

import static java.util.stream.Collectors.joining;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The checks and the wording that the commands about nodes share. */
final class Nodes {
    private static final int MAX_NAMED = 20;

    private Nodes() {}

    static Outcome unknown(int nodeId, ClusterImage image) {
        return new Outcome(
                Errors.BROKER_ID_NOT_REGISTERED,
                (image.departure(nodeId) == null
                                ? "There is no node " + nodeId
                                : "Node " + nodeId + " has left the cluster for good")
                        + "; 'headrace node list' shows the nodes");
    }

    static boolean isAnotherServing(int nodeId, ClusterImage image) {
        return image.nodes().stream().anyMatch(node -> node.id() != nodeId && image.isServing(node.id()));
    }

    static Outcome lastInService(int nodeId) {
        return new Outcome(
                Errors.POLICY_VIOLATION,
                "No other node is in service to take over from node " + nodeId + "; start or resume another first");
    }

    /** The ids as a command line takes them. */
    static String arguments(Collection<Integer> nodeIds) {
        return nodeIds.stream().map(String::valueOf).collect(joining(" "));
    }

    /** The first few of the names, for a message. */
    static String some(List<String> names) {
        String first = names.stream().limit(MAX_NAMED).map(Text::quote).collect(joining(", "));
        return names.size() <= MAX_NAMED ? first : first + " and " + (names.size() - MAX_NAMED) + " more";
    }
}
