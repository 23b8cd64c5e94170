package dev.headrace.cli.cluster;

import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.report.NodeList;
import dev.headrace.server.report.StandingNames;

/** The part of the status that says what the cluster is working on, and what it leaves to an operator. */
final class WorkUnderWay {
    private static final int MAX_ROWS = 20;

    private final Terminal terminal;
    private final ClusterStatus status;
    private final ClusterStatus.Balancing balancing;

    WorkUnderWay(Terminal terminal, ClusterStatus status) {
        this.terminal = terminal;
        this.status = status;
        this.balancing = status.balancing();
    }

    void printSummary() {
        int underWay = balancing.underWay().moves();
        int waiting = balancing.waiting().moves();
        String moves = (underWay == 0 ? "none" : underWay) + " under way"
                + (waiting == 0 ? "" : " and " + waiting + " waiting")
                + (underWay + waiting == 0
                        ? ""
                        : toCopy(balancing.underWay().bytesLeft()
                                + balancing.waiting().bytesLeft()));
        terminal.println("Moves: " + moves + "." + (balancing.paused() ? " Balancing is paused." : ""));
        for (NodeList.Entry node : status.nodes()) {
            if (!node.standing().equals(StandingNames.IN_SERVICE)) {
                terminal.println("  Node " + node.id() + ": " + node.standing() + left(node) + ".");
            }
        }
    }

    void printMoves() {
        if (balancing.moving().isEmpty()) {
            return;
        }
        terminal.println("");
        var table = new Table("TOPIC", "PARTITION", "FROM", "TO", "BY", "COPIED");
        balancing.moving().stream()
                .limit(MAX_ROWS)
                .forEach(move -> table.add(
                        move.topic(),
                        move.partition(),
                        move.from(),
                        move.to(),
                        move.manual() ? "operator" : "cluster",
                        balancing.measured() ? progress(move) : null));
        table.print(terminal);
        int more = balancing.underWay().moves() - MAX_ROWS;
        if (more > 0) {
            terminal.println("... and " + more + " more; --json lists up to " + MoveReport.MAX_LISTED + ".");
        }
    }

    void printTasks() {
        if (status.awaitingOperator().isEmpty()) {
            return;
        }
        terminal.println("");
        terminal.println("Waiting for an operator:");
        for (ClusterStatus.Task task : status.awaitingOperator()) {
            terminal.println("  " + Text.escape(task.message()));
            String command = task.command();
            if (command != null) {
                terminal.println("    " + Text.escape(command));
            }
        }
    }

    private String left(NodeList.Entry node) {
        return balancing.emptying().stream()
                .filter(emptying -> emptying.nodeId() == node.id())
                .map(emptying -> ", " + Count.of(emptying.replicasLeft(), "replica") + " left"
                        + (emptying.replicasLeft() == 0 ? "" : toCopy(emptying.bytesLeft())))
                .findAny()
                .orElse("");
    }

    private String toCopy(long sizeBytes) {
        return balancing.measured() ? ", with " + Count.ofBytes(sizeBytes) + " to copy" : "";
    }

    private static String progress(MoveReport.Progress move) {
        return move.totalBytes() == 0
                ? Count.ofBytes(0)
                : (int) (100.0 * move.copiedBytes() / move.totalBytes()) + "% of " + Count.ofBytes(move.totalBytes());
    }
}
