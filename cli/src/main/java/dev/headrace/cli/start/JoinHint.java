package dev.headrace.cli.start;

import dev.headrace.cli.terminal.ShellWord;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.listeners.Exposure;
import dev.headrace.server.listeners.Listener;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The command that joins another node to a running one, ready to paste into a shell. */
final class JoinHint {
    private JoinHint() {}

    /** A node on loopback can be joined only from its own machine, where the next one needs its own port and directory. */
    static String of(Node node, NodeConfig config) {
        List<String> words = new ArrayList<>(
                List.of("headrace", "start", "--join", node.peerAddress().toString()));
        if (!node.clusterName().equals(NodeConfig.DEFAULT_CLUSTER_NAME)) {
            words.addAll(List.of("--cluster-name", node.clusterName()));
        }
        words.addAll(security(config));
        InetAddress bind = config.addresses().bind();
        if (bind.isLoopbackAddress()) {
            int port = node.nextClientPort();
            words.addAll(List.of("--port", Integer.toString(port), "--data-dir", "data-" + port));
        } else {
            words.addAll(List.of("--bind", "0.0.0.0"));
            var exposure = new Exposure(false, config.adminPasswordFile() != null, config.peerTls() != null);
            if (exposure.objection(bind, config.listeners().subList(0, 1)) != null) {
                words.add("--insecure");
            }
        }
        return words.stream().map(ShellWord::of).collect(Collectors.joining(" "));
    }

    /** What makes the next node as secure as this one, but for the passwords of its files. */
    private static List<String> security(NodeConfig config) {
        List<String> words = new ArrayList<>();
        Path adminPassword = config.adminPasswordFile();
        if (adminPassword != null) {
            words.addAll(List.of("--admin-password-file", adminPassword.toString()));
        }
        Listener first = config.listeners().get(0);
        config.settings().given().forEach((name, text) -> {
            boolean needed = name.startsWith("peer.ssl.") || (name.startsWith("ssl.") && first.tls() != null);
            if (needed && NodeConfig.Builder.setting(name).type() != Setting.Type.PASSWORD) {
                words.addAll(List.of("--set", name + "=" + text));
            }
        });
        return words;
    }
}
