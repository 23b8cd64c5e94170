package dev.headrace.cli.group;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A verb that steers one group, which need not exist. The node that is asked checks {@code --cluster}. */
abstract class SteeringCommand extends ApiCommand {
    @Parameters(paramLabel = "GROUP")
    String group = "";

    @Mixin
    Guard guard = new Guard();

    SteeringCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        if (group.isEmpty()) {
            throw Failure.usage("GROUP is empty. Give an id from 'headrace group list'.");
        }
    }

    final String path(String verb) {
        return "/groups/" + HttpApi.encode(group) + "/" + verb;
    }

    final String named() {
        return "group " + Text.quote(group);
    }
}
