package dev.headrace.cli.group;

import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
        name = "resume",
        description = "Let a paused group read again, from where it stopped.",
        footerHeading = "%nExample:%n",
        footer = "  headrace group resume billing")
final class ResumeGroup extends PauseChange {
    ResumeGroup(Terminal terminal) {
        super(terminal, "resume");
    }
}
