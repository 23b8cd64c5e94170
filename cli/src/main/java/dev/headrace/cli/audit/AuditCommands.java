package dev.headrace.cli.audit;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace audit}. */
public final class AuditCommands {
    private AuditCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun("audit", "See who changed what, and what was refused.", new ListEntries(terminal));
    }
}
