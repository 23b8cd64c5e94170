package dev.headrace.cli.flow;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace flow}. */
public final class FlowCommands {
    private FlowCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "flow",
                "Slow down some readers, so that a backfill does not hurt the others.",
                new SetRule(terminal),
                new ListRules(terminal),
                new SwitchRule.Enable(terminal),
                new SwitchRule.Disable(terminal),
                new DeleteRule(terminal));
    }
}
