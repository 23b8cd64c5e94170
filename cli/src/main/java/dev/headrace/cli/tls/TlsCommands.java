package dev.headrace.cli.tls;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace tls}. */
public final class TlsCommands {
    private TlsCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "tls", "Make the certificates of a secure cluster.", new Init(terminal), new AddNodes(terminal));
    }
}
