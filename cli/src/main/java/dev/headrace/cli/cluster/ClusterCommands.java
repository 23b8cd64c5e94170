package dev.headrace.cli.cluster;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace cluster}. */
public final class ClusterCommands {
    private ClusterCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "cluster",
                "See the cluster's health, read and change its settings, and recover it.",
                new ShowStatus(terminal),
                new GetSettings(terminal),
                new SetSettings(terminal),
                new UnsetSettings(terminal),
                new Recover(terminal));
    }
}
