package dev.headrace.cli.flow;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A verb that changes one rule. The node that is asked checks {@code --cluster}. */
abstract class RuleCommand extends ApiCommand {
    @Parameters(paramLabel = "NAME")
    private String name = "";

    @Mixin
    Guard guard = new Guard();

    RuleCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        if (name.isEmpty()) {
            throw Failure.usage("NAME is empty. Name the rule.");
        }
    }

    final String path() {
        return "/flow-rules/" + HttpApi.encode(name);
    }

    final String named() {
        return "flow rule " + Text.quote(name);
    }
}
