package dev.headrace.cli.node;

import dev.headrace.cli.cluster.PartitionTable;
import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.StopVerdict;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "can-stop",
        description = {
            "Say whether a node can stop without the loss of the quorum or of a partition's minimum of in-sync replicas.",
            "Exits 0 if it can, and 1 if not. It reserves nothing, so stop one node at a time."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace node can-stop 2 && systemctl restart headrace")
final class CanStop extends ApiCommand {
    @Parameters(paramLabel = "NODE", description = "An id or an address.")
    private String node = "";

    CanStop(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        HttpApi.Answer<StopVerdict> answer = api.get(HttpApi.node(node) + "/can-stop", StopVerdict.class);
        show(answer, this::print);
        if (!answer.value().canStop()) {
            throw Failure.of(answer.value().reason());
        }
    }

    private void print(StopVerdict verdict) {
        if (verdict.canStop()) {
            terminal.println(verdict.reason());
        } else if (verdict.partitionCount() > 0) {
            terminal.println("These partitions need node " + verdict.node() + ":");
            PartitionTable.print(terminal, verdict.partitions(), verdict.partitionCount());
        }
    }
}
