package dev.headrace.cli.group;

import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
        name = "pause",
        description = {
            "Keep records from a group's members, until 'group resume'.",
            "They stay in the group and keep their partitions. The group need not exist yet."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace group pause billing --topic orders")
final class PauseGroup extends PauseChange {
    PauseGroup(Terminal terminal) {
        super(terminal, "pause");
    }
}
