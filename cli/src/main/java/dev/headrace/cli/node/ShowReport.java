package dev.headrace.cli.node;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.NodeReport;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description = "Show a node's Raft state, the ages of heartbeats, and each replica's role, epoch and lag.",
        footerHeading = "%nExamples:%n",
        footer = {"  headrace node report 2", "  headrace node report --json | jq '.replicas[] | select(.lag != 0)'"})
final class ShowReport extends ApiCommand {
    @Parameters(
            paramLabel = "NODE",
            arity = "0..1",
            description = "An id or an address. Default: the node that answers.")
    private @Nullable String node;

    ShowReport(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        show(api.get((node == null ? "" : HttpApi.node(node)) + "/report", NodeReport.class), this::print);
    }

    private void print(NodeReport report) {
        NodeReport.Raft raft = report.raft();
        terminal.println("Node " + report.node() + " at " + report.time());
        terminal.println("Raft: " + raft.role() + " in term " + raft.term() + "; "
                + (raft.leader() == null ? "no leader is known." : "node " + raft.leader() + " leads."));
        terminal.println("Indexes: last " + shown(raft.lastIndex()) + ", committed " + shown(raft.commitIndex())
                + ", applied " + shown(raft.appliedIndex()) + ", snapshot " + shown(raft.snapshotIndex()) + ".");
        terminal.println("");
        printNodes(report);
        terminal.println("");
        Integer count = report.replicaCount();
        if (count == null) {
            terminal.println("It has not opened its replicas yet: it is recovering them, or waits for a quorum.");
        } else {
            printReplicas(report, count);
        }
    }

    private void printNodes(NodeReport report) {
        var table = new Table("NODE", "HEARTBEAT-AGE-MS", "VOTES", "RAFT-COMMITTED", "RAFT-SILENT-MS");
        for (NodeReport.Heartbeat heartbeat : report.heartbeats()) {
            NodeReport.RaftMember member = report.raft().members().stream()
                    .filter(each -> each.node() == heartbeat.node())
                    .findFirst()
                    .orElse(new NodeReport.RaftMember(heartbeat.node(), false, null, null));
            table.add(
                    heartbeat.node(),
                    heartbeat.ageMs(),
                    member.voter() ? "yes" : "no",
                    member.commitIndex(),
                    member.silentMs());
        }
        table.print(terminal);
    }

    private void printReplicas(NodeReport report, int count) {
        var table = new Table(
                "TOPIC",
                "PARTITION",
                "ROLE",
                "EPOCH",
                "IN-SYNC",
                "START",
                "HIGH-WATERMARK",
                "END",
                "LAG",
                "FOLLOWER:LAG");
        for (NodeReport.Replica replica : report.replicas()) {
            table.add(
                    replica.topic(),
                    replica.partition(),
                    replica.role(),
                    replica.leaderEpoch(),
                    replica.inSync() ? "yes" : "no",
                    replica.startOffset(),
                    replica.highWatermark(),
                    replica.endOffset(),
                    replica.lag(),
                    replica.followers().stream()
                            .map(follower -> follower.node() + ":" + shown(follower.lag()))
                            .toList());
        }
        table.print(terminal);
        if (count > report.replicas().size()) {
            terminal.println("... and " + (count - report.replicas().size()) + " more.");
        }
        for (NodeReport.Replica replica : report.replicas()) {
            if (replica.damage() != null) {
                terminal.println(replica.topic() + "-" + replica.partition() + " is damaged: " + replica.damage());
            }
        }
    }

    private static String shown(@Nullable Long value) {
        return Objects.toString(value, "-");
    }
}
