package dev.headrace.cli.group;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace group}. */
public final class GroupCommands {
    private GroupCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "group",
                "See how far consumer groups lag; move, pause, limit and delete them.",
                new ListGroups(terminal),
                new DescribeGroup(terminal),
                new SeekGroup(terminal),
                new PauseGroup(terminal),
                new ResumeGroup(terminal),
                new SetPolicy(terminal),
                new DeleteGroups(terminal));
    }
}
