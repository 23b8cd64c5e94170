package dev.headrace.cli.group;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.steering.GroupReplies.Changed;
import dev.headrace.server.steering.GroupRequests;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A verb that changes what is paused of a group. */
abstract class PauseChange extends SteeringCommand {
    private final String verb;

    @Option(names = "--topic", paramLabel = "TOPIC", description = "Only this topic. Repeatable.")
    private @Nullable List<String> topics;

    PauseChange(Terminal terminal, String verb) {
        super(terminal);
        this.verb = verb;
    }

    @Override
    protected void run(HttpApi api) {
        var request = new GroupRequests.Pause(topics, guard.isDryRun(), guard.expectedCluster());
        show(api.post(path(verb), request, Changed.class), this::print);
    }

    private void print(Changed change) {
        String is = !change.changed() ? " is already " : change.dryRun() ? " would be " : " is now ";
        terminal.println("Group " + Text.quote(group) + is + Controls.phrase(change.pause()) + ".");
        if (!change.confirmed()) {
            terminal.println(
                    "Some node has yet to confirm it, and serves the group until it does. Repeat the command to check.");
        }
    }
}
