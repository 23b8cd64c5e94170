package dev.headrace.cli.storage;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace storage}. */
public final class StorageCommands {
    private StorageCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "storage", "Check and read the files of a stopped node.", new Verify(terminal), new Dump(terminal));
    }
}
