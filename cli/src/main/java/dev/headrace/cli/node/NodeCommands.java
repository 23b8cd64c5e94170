package dev.headrace.cli.node;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace node}. */
public final class NodeCommands {
    private NodeCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "node",
                "Look at the cluster's nodes.",
                new ListNodes(terminal),
                new ShowReport(terminal),
                new CanStop(terminal));
    }
}
