package dev.headrace.cli.node;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.nodes.NodeChange;
import dev.headrace.server.nodes.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "drain",
        description = {
            "Take a node out of service for maintenance, until 'node resume'.",
            "It keeps its replicas, passes on its leaderships, gets no new replicas, and is not healed while it is down."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace node drain 2 && headrace node can-stop 2")
final class Drain extends ChangeCommand {
    @Parameters(paramLabel = "NODE", description = "An id or an address.")
    private String node = "";

    Drain(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        var request = new Requests.OfOne(guard.isDryRun(), guard.expectedCluster());
        show(api.post(HttpApi.node(node) + "/drain", request, NodeChange.class), this::print);
    }

    private void print(NodeChange change) {
        NodeChange.Node drained = change.nodes().get(0);
        String passed = Count.of(Math.max(0, drained.leadersBefore() - drained.leaders()), "leadership");
        if (!change.changed()) {
            terminal.println("Node " + drained.id() + " is drained already.");
        } else if (change.dryRun()) {
            terminal.println("Would drain node " + drained.id() + ", and pass on " + passed + ".");
        } else {
            terminal.println("Drained node " + drained.id() + ", and passed on " + passed + ".");
        }
        if (drained.leaders() > 0) {
            terminal.println("That leaves it leading " + Count.of(drained.leaders(), "partition")
                    + " with no other in-sync replica in service. Each passes on as soon as there is one.");
        }
    }
}
