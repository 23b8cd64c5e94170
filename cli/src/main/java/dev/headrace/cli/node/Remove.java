package dev.headrace.cli.node;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.nodes.NodeChange;
import dev.headrace.server.nodes.Requests;
import dev.headrace.server.report.NodeList;
import dev.headrace.server.report.StandingNames;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        description = {
            "Take running nodes out of the cluster, once their replicas, leaderships and votes have gone to others.",
            "The removal goes on if this command is interrupted; run it again to watch."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace node remove 4 5",
            "  headrace node remove 4 --yes --no-wait",
            "  headrace node remove 4 --cancel"
        })
final class Remove extends ChangeCommand {
    @Parameters(paramLabel = "NODE", arity = "1..*", description = "An id or an address.")
    private List<String> nodes = new ArrayList<>();

    @Option(names = "--no-wait", description = "Return once the removal has begun.")
    private boolean noWait;

    @Option(names = "--cancel", description = "Call the removal off, and keep the nodes.")
    private boolean cancel;

    Remove(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        var request = new Requests.Remove(nodes, guard.isDryRun(), guard.expectedCluster());
        if (cancel) {
            show(api.post("/nodes/cancel-removal", request, NodeChange.class), this::printKept);
            return;
        }
        if (guard.asks()) {
            request = confirmed(api);
        }
        if (noWait || guard.isDryRun()) {
            show(api.post("/nodes/remove", request, NodeChange.class), this::print);
            return;
        }
        // Now, because the node that answers may be gone a moment after the removal begins.
        NodeList members = api.get("/nodes", NodeList.class).value();
        NodeChange begun = api.post("/nodes/remove", request, NodeChange.class).value();
        List<Integer> leaving = idsOf(begun);
        new RemovalWatch(terminal, amongThoseThatStay(api, members, leaving), begun.cluster(), leaving).await();
        var ended = new NodeChange(
                begun.cluster(),
                false,
                begun.changed(),
                begun.nodes().stream().map(Remove::gone).toList());
        report(
                ended,
                "Removed " + named(leaving) + ". Stop " + (leaving.size() == 1 ? "it" : "them") + " at any time.");
    }

    /** By id, so that a node that takes one of the addresses while the user is thinking is safe. */
    private Requests.Remove confirmed(HttpApi api) {
        var preview = new Requests.Remove(nodes, true, guard.expectedCluster());
        NodeChange planned =
                api.post("/nodes/remove", preview, NodeChange.class).value();
        if (planned.changed()) {
            int replicas =
                    planned.nodes().stream().mapToInt(NodeChange.Node::replicas).sum();
            guard.confirm(
                    terminal,
                    planned.cluster(),
                    "remove " + named(idsOf(planned)) + " after copying " + Count.of(replicas, "replica") + " away");
        }
        return new Requests.Remove(asNames(idsOf(planned)), false, planned.cluster());
    }

    /** The servers that the user gave are known to be in reach, so they come first unless they are leaving. */
    private static HttpApi amongThoseThatStay(HttpApi api, NodeList members, List<Integer> leaving) {
        List<Address> staying = new ArrayList<>();
        for (NodeList.Entry node : members.nodes()) {
            if (node.reachable() && node.address() != null && !leaving.contains(node.id())) {
                staying.add(Address.parse("The address of node " + node.id(), node.address()));
            }
        }
        return leaving.contains(members.answeredBy())
                ? api.between(staying, List.of())
                : api.between(List.of(), staying);
    }

    private static NodeChange.Node gone(NodeChange.Node node) {
        String standing = node.standing().equals(StandingNames.LEAVING) ? StandingNames.REMOVED : node.standing();
        return new NodeChange.Node(node.id(), standing, 0, node.leadersBefore(), 0);
    }

    private static List<Integer> idsOf(NodeChange change) {
        return change.nodes().stream().map(NodeChange.Node::id).toList();
    }

    private void print(NodeChange change) {
        for (NodeChange.Node node : change.nodes()) {
            terminal.println(
                    node.standing().equals(StandingNames.LEAVING)
                            ? (change.dryRun() ? "Would remove node " : "Removing node ") + node.id() + ", which has "
                                    + Count.of(node.replicas(), "replica") + " to copy away."
                            : "Node " + node.id() + " has left the cluster.");
        }
    }

    private void printKept(NodeChange change) {
        String all = named(idsOf(change));
        terminal.println(
                change.changed()
                        ? (change.dryRun() ? "Would cancel" : "Cancelled") + " the removal of " + all + "."
                        : "No removal of " + all + " is under way.");
    }
}
