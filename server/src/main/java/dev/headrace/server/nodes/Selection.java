package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.protocol.Text;
import dev.headrace.server.http.Problem;
import dev.headrace.server.report.NodeNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns what a request says of its nodes into their ids. Former nodes count, so that it can be repeated. */
final class Selection {
    static final int MAX_NAMES = 1000;

    private Selection() {}

    static List<Integer> named(ClusterImage image, List<String> names) {
        if (names.isEmpty() || names.size() > MAX_NAMES) {
            throw Problem.badRequest("Name from 1 to " + MAX_NAMES + " nodes.");
        }
        return names.stream()
                .map(name -> NodeNames.findPresentOrFormer(image, name))
                .distinct()
                .sorted()
                .toList();
    }

    static List<Integer> namedOrInRack(ClusterImage image, @Nullable List<String> names, @Nullable String rack) {
        if (names != null && rack == null) {
            return named(image, names);
        }
        if (names != null || rack == null) {
            throw Problem.badRequest("Give either nodes or rack.");
        }
        List<Integer> nodeIds = image.nodes().stream()
                .filter(node -> rack.equals(node.rack()))
                .map(ClusterNode::id)
                .toList();
        if (nodeIds.isEmpty()) {
            nodeIds = image.departures().stream()
                    .filter(former -> rack.equals(former.rack()))
                    .map(Departure::nodeId)
                    .toList();
        }
        if (nodeIds.isEmpty()) {
            throw new Problem(
                    HttpResponseStatus.NOT_FOUND,
                    "UNKNOWN_RACK",
                    "No node is in rack " + Text.quote(rack) + ". 'headrace node list' shows the racks.");
        }
        return nodeIds;
    }

    /** As the audit log names them. */
    static String describe(List<Integer> nodeIds) {
        return nodeIds.stream().map(id -> "node " + id).collect(Collectors.joining(", "));
    }

    /** The commands know what to say of a node that is no member, whatever its epoch. */
    static List<NodeEpoch> asNow(ClusterImage image, List<Integer> nodeIds) {
        return nodeIds.stream()
                .map(id -> {
                    ClusterNode node = image.node(id);
                    return new NodeEpoch(id, node == null ? 0 : node.epoch());
                })
                .toList();
    }

    static List<NodeEpoch> asGiven(Map<String, Long> epochs, List<Integer> nodeIds) {
        return nodeIds.stream()
                .map(id -> {
                    Long epoch = epochs.get(id.toString());
                    if (epoch == null) {
                        throw Problem.badRequest(
                                "The field 'epochs' lacks node " + id + ". Give every node's, or none.");
                    }
                    return new NodeEpoch(id, epoch);
                })
                .toList();
    }
}
