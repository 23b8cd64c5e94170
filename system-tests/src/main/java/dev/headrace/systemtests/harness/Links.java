package dev.headrace.systemtests.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Cuts the links between nodes, on their peer and Raft ports, by dropping packets. Clients still reach every node.
 *
 * <p>All nodes share one address, so each runs under a group id of its own, by which nftables knows who dialled a
 * connection. The rules belong to the network namespace that {@code scripts/chaos} made for this JVM, and go with it.
 */
public final class Links {
    private static final int FIRST_GROUP_ID = 61_001;
    private static final Pattern COUNTER = Pattern.compile("counter packets (\\d+)");

    private final List<HeadraceBroker> nodes = new ArrayList<>();
    private long droppedPackets;

    /** The nodes must not have been launched yet. */
    public Links(List<HeadraceBroker> nodes) {
        Namespace.NETWORK.requirePrivate();
        nft("add table inet links");
        nft("add chain inet links marks { type filter hook output priority 0; }");
        nft("add chain inet links cuts { type filter hook output priority 1; }");
        nodes.forEach(this::add);
    }

    /** Lets the links of one more node be cut. It must not have been launched yet. */
    public void add(HeadraceBroker node) {
        nodes.add(node);
        int id = groupId(node);
        node.launchThrough(List.of("setpriv", "--regid", Integer.toString(id), "--keep-groups"));
        // The mark outlives the socket, so what a closed connection still has to send is cut too.
        nft("add rule inet links marks ct state new meta skgid " + id + " ct mark set " + id);
    }

    /** Silences the connections that one node has made, or makes, to another. Those made the other way still work. */
    public void cutOneWay(HeadraceBroker from, HeadraceBroker to) {
        String ports = to.portsForNodes().stream().map(String::valueOf).collect(Collectors.joining(", ", "{ ", " }"));
        String rule = "add rule inet links cuts ct mark " + groupId(from);
        nft(rule + " tcp dport " + ports + " counter drop\n" + rule + " tcp sport " + ports + " counter drop");
    }

    public void cut(HeadraceBroker one, HeadraceBroker other) {
        cutOneWay(one, other);
        cutOneWay(other, one);
    }

    /** Ends every cut. */
    public void heal() {
        Matcher counter = COUNTER.matcher(nft("list chain inet links cuts"));
        while (counter.find()) {
            droppedPackets += Long.parseLong(counter.group(1));
        }
        nft("flush chain inet links cuts");
    }

    /** What the healed cuts have dropped, which shows that they cut something. */
    public long droppedPackets() {
        return droppedPackets;
    }

    private int groupId(HeadraceBroker node) {
        return FIRST_GROUP_ID + nodes.indexOf(node);
    }

    private static String nft(String commands) {
        return Processes.run(new ProcessBuilder("nft", "-f", "-"), commands + "\n")
                .requireSuccess();
    }
}
