package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import dev.headrace.server.http.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Finds the node that a user means: by id, by any address that it registered, or by a host that only it has. */
public final class NodeNames {
    private NodeNames() {}

    public static ClusterNode find(ClusterImage image, String name) {
        List<ClusterNode> found = members(image, name);
        if (found.isEmpty()) {
            throw new Problem(
                    HttpResponseStatus.NOT_FOUND,
                    "UNKNOWN_NODE",
                    "There is no node " + Text.quote(name) + ". Give the id or address of one of " + list(image.nodes())
                            + ".");
        }
        if (found.size() > 1) {
            throw new Problem(
                    HttpResponseStatus.BAD_REQUEST,
                    "AMBIGUOUS_NODE",
                    Text.quote(name) + " could be any of " + list(found) + ". Give the id.");
        }
        return found.get(0);
    }

    /** The id of a member or, if the name fits none, of the former node with the highest id that it fits. */
    public static int findPresentOrFormer(ClusterImage image, String name) {
        return image.departures().stream()
                .filter(former -> fits(name, former.nodeId(), former.addresses()))
                .map(Departure::nodeId)
                .max(Integer::compare)
                .filter(id -> members(image, name).isEmpty())
                .orElseGet(() -> find(image, name).id());
    }

    private static List<ClusterNode> members(ClusterImage image, String name) {
        return image.nodes().stream()
                .filter(node -> fits(name, node.id(), node.addresses().all()))
                .toList();
    }

    /** No name is resolved: that would block, and let a caller choose what this node looks up. */
    private static boolean fits(String name, int nodeId, List<Endpoint> addresses) {
        return name.equals(Integer.toString(nodeId)) || addresses.stream().anyMatch(at -> matches(at, name));
    }

    private static boolean matches(Endpoint address, String name) {
        boolean loopback = address.host().equals("127.0.0.1") || address.host().equals("::1");
        return isSpelled(address, name) || (loopback && isSpelled(new Endpoint("localhost", address.port()), name));
    }

    private static boolean isSpelled(Endpoint address, String name) {
        return name.equalsIgnoreCase(address.toString()) || name.equalsIgnoreCase(address.host());
    }

    private static String list(Collection<ClusterNode> nodes) {
        return nodes.stream()
                .map(node -> node.id() + " (" + node.addresses().all().get(0) + ")")
                .collect(Collectors.joining(", "));
    }
}
