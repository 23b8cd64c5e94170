package dev.headrace.cli.cluster;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.report.NodeList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description = {
            "Say how the cluster is, how many failures it can take, what is moving, and what waits for you.",
            "It answers without a quorum too, and exits 0 whenever it has an answer."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace cluster status --json | jq .failuresTolerated.writes")
final class ShowStatus extends ApiCommand {
    ShowStatus(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        show(api.get("/cluster", ClusterStatus.class), this::print);
    }

    private void print(ClusterStatus status) {
        List<NodeList.Entry> down =
                status.nodes().stream().filter(node -> !isUp(node)).toList();
        terminal.println("Cluster " + Text.quote(status.name()) + " " + verdict(status, down.isEmpty()));
        terminal.println("Nodes: " + (status.nodes().size() - down.size()) + " of "
                + status.nodes().size() + " up."
                + (status.quorum() ? " Node " + status.controller() + " is the controller." : ""));
        for (NodeList.Entry node : down) {
            terminal.println("  Node " + node.id() + " (" + node.address() + ") " + trouble(node) + ".");
        }
        ClusterStatus.PartitionCounts counts = status.partitions();
        terminal.println("Partitions: " + counts.total()
                + (status.troubled().isEmpty()
                        ? ", all led and fully in sync."
                        : ", of which " + counts.leaderless() + " leaderless, " + counts.belowMinimum()
                                + " below their minimum and " + counts.underReplicated() + " under-replicated."));
        printTolerance(status);
        var work = new WorkUnderWay(terminal, status);
        work.printSummary();
        // A partition with any other problem is under-replicated too.
        PartitionTable.print(
                terminal,
                status.troubled(),
                Math.max(counts.underReplicated(), status.troubled().size()));
        AwaitedNodes.print(terminal, status.troubled());
        work.printMoves();
        work.printTasks();
    }

    private static String verdict(ClusterStatus status, boolean allUp) {
        if (!status.quorum()) {
            return "has no quorum, as far as node " + status.answeredBy()
                    + " can tell. Leaders, topics and settings cannot change until a majority of the voters are up.";
        }
        if (isUnavailable(status)) {
            return "is partly unavailable.";
        }
        return allUp && status.troubled().isEmpty() ? "is healthy." : "works, but is degraded.";
    }

    private void printTolerance(ClusterStatus status) {
        ClusterStatus.Tolerance spare = status.failuresTolerated();
        terminal.println("Metadata: "
                + (status.quorum() ? canTake(spare.metadata()) + " and keep its quorum." : "has no quorum."));
        String weakest = spare.writes() < spare.metadata() && spare.weakestTopic() != null
                ? " The weakest topic is " + Text.quote(spare.weakestTopic()) + "."
                : "";
        terminal.println("Writes: "
                + (isUnavailable(status)
                        ? "some partitions do not take acks=all now."
                        : canTake(spare.writes()) + " and go on with acks=all.")
                + weakest);
        terminal.println("Records: " + canTake(spare.records()) + " and keep a copy of everything acknowledged.");
    }

    private static String canTake(int failures) {
        return failures == 0 ? "cannot take a node failure" : "can take " + Count.of(failures, "node failure");
    }

    private static boolean isUnavailable(ClusterStatus status) {
        return status.partitions().leaderless() > 0 || status.partitions().belowMinimum() > 0;
    }

    private static boolean isUp(NodeList.Entry node) {
        return node.reachable() && node.state().equals("alive");
    }

    private static String trouble(NodeList.Entry node) {
        if (node.reachable()) {
            return "answers, but counts as " + node.state();
        }
        return node.state().equals("dead") ? "is dead" : "does not answer";
    }
}
