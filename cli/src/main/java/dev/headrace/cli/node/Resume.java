package dev.headrace.cli.node;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.nodes.NodeChange;
import dev.headrace.server.nodes.Requests;
import dev.headrace.server.report.StandingNames;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Put a drained node back in service. Its leaderships return within seconds.",
        footerHeading = "%nExample:%n",
        footer = "  headrace node resume 2")
final class Resume extends ChangeCommand {
    @Parameters(paramLabel = "NODE", description = "An id or an address.")
    private String node = "";

    Resume(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        var request = new Requests.OfOne(guard.isDryRun(), guard.expectedCluster());
        show(api.post(HttpApi.node(node) + "/resume", request, NodeChange.class), this::print);
    }

    private void print(NodeChange change) {
        NodeChange.Node resumed = change.nodes().get(0);
        terminal.println(
                change.changed()
                        ? (change.dryRun() ? "Would resume node " : "Resumed node ") + resumed.id() + "."
                        : "Node " + resumed.id() + " is not drained.");
        if (resumed.standing().equals(StandingNames.LEAVING)) {
            terminal.println("It is still leaving; 'headrace node remove " + resumed.id() + " --cancel' ends that.");
        }
    }
}
