package dev.headrace.cli.flow;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.flow.FlowReplies.Changed;
import dev.headrace.server.flow.FlowRequests;
import picocli.CommandLine.Command;

/** Enables or disables a rule. */
abstract class SwitchRule extends RuleCommand {
    @Command(
            name = "enable",
            description = "Put a disabled rule back in force.",
            footerHeading = "%nExample:%n",
            footer = "  headrace flow enable backfills")
    static final class Enable extends SwitchRule {
        Enable(Terminal terminal) {
            super(terminal, "enable");
        }
    }

    @Command(
            name = "disable",
            description = "Take a rule out of force, but keep it.",
            footerHeading = "%nExample:%n",
            footer = "  headrace flow disable backfills")
    static final class Disable extends SwitchRule {
        Disable(Terminal terminal) {
            super(terminal, "disable");
        }
    }

    private final String verb;

    private SwitchRule(Terminal terminal, String verb) {
        super(terminal);
        this.verb = verb;
    }

    @Override
    protected final void run(HttpApi api) {
        var request = new FlowRequests.Switch(guard.isDryRun(), guard.expectedCluster());
        show(api.post(path() + "/" + verb, request, Changed.class), change -> {
            String state = !change.changed() ? " is already " : change.dryRun() ? " would be " : " is now ";
            terminal.println("The " + named() + state + verb + "d.");
        });
    }
}
