package dev.headrace.cli.start;

import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import java.util.regex.Pattern;

/** The command that joins another node to a running one, ready to paste into a shell. */
final class JoinHint {
    private static final Pattern PLAIN_WORD = Pattern.compile("[A-Za-z0-9._:-]+");

    private JoinHint() {}

    /** A node on loopback can be joined only from its own machine, where the next one needs its own port and directory. */
    static String of(Node node, NodeConfig config) {
        var command = new StringBuilder("headrace start --join ")
                .append(word(node.peerAddress().toString()));
        if (!node.clusterName().equals(NodeConfig.DEFAULT_CLUSTER_NAME)) {
            command.append(" --cluster-name ").append(word(node.clusterName()));
        }
        if (!config.addresses().bind().isLoopbackAddress()) {
            return command + " --bind 0.0.0.0 --insecure";
        }
        int port = node.nextClientPort();
        return command + " --port " + port + " --data-dir data-" + port;
    }

    private static String word(String text) {
        return PLAIN_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
