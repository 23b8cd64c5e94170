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
                "Look at the cluster's nodes, and take them out of service.",
                new ListNodes(terminal),
                new ShowReport(terminal),
                new CanStop(terminal),
                new Drain(terminal),
                new Resume(terminal),
                new Remove(terminal),
                new Heal(terminal),
                new Forget(terminal));
    }
}
