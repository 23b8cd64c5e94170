package dev.headrace.cli.node;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.nodes.NodeChange;
import dev.headrace.server.nodes.Requests;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "heal",
        description = {
            "Rebuild the replicas of dead nodes elsewhere now. The nodes stay members, and may return.",
            "The cluster does this by itself after node.heal.after.ms, except when a whole rack is down."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  headrace node heal 4", "  headrace node heal --rack eu-1b"})
final class Heal extends ChangeCommand {
    @Parameters(paramLabel = "NODE", arity = "0..*", description = "An id or an address.")
    private @Nullable List<String> nodes;

    @Option(names = "--rack", paramLabel = "RACK", description = "All the nodes in this rack.")
    private @Nullable String rack;

    Heal(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        checkNodesOrRack(nodes, rack);
    }

    @Override
    protected void run(HttpApi api) {
        var request = new Requests.Heal(nodes, rack, guard.isDryRun(), guard.expectedCluster());
        show(api.post("/nodes/heal", request, NodeChange.class), this::print);
    }

    private void print(NodeChange change) {
        for (NodeChange.Node node : change.nodes()) {
            terminal.println((change.dryRun() ? "Would heal node " : "Healing node ") + node.id() + ", which has "
                    + Count.of(node.replicas(), "replica") + " to rebuild elsewhere.");
        }
    }
}
