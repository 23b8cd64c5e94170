package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import dev.headrace.server.http.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the node that a user means: by id, by any address that it registered, or by a host that only it has. */
public final class NodeNames {
    private NodeNames() {}

    public static ClusterNode find(ClusterImage image, String name) {
        // No name is resolved: that would block, and let a caller choose what this node looks up.
        List<ClusterNode> found = image.nodes().stream()
                .filter(node -> name.equals(Integer.toString(node.id()))
                        || addresses(node).anyMatch(at -> matches(at, name)))
                .toList();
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

    private static boolean matches(Endpoint address, String name) {
        boolean loopback = address.host().equals("127.0.0.1") || address.host().equals("::1");
        return isSpelled(address, name) || (loopback && isSpelled(new Endpoint("localhost", address.port()), name));
    }

    private static boolean isSpelled(Endpoint address, String name) {
        return name.equalsIgnoreCase(address.toString()) || name.equalsIgnoreCase(address.host());
    }

    private static Stream<Endpoint> addresses(ClusterNode node) {
        return Stream.concat(
                node.addresses().clients().values().stream(),
                Stream.of(node.addresses().peer(), node.addresses().raft()));
    }

    private static String list(Collection<ClusterNode> nodes) {
        return nodes.stream()
                .map(node -> node.id() + " (" + addresses(node).findFirst().orElseThrow() + ")")
                .collect(Collectors.joining(", "));
    }
}
