package dev.headrace.cli.node;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.Guard;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A verb that changes nodes. The node that is asked checks {@code --cluster}, so a second server cannot slip past it. */
abstract class ChangeCommand extends ApiCommand {
    @Mixin
    Guard guard = new Guard();

    ChangeCommand(Terminal terminal) {
        super(terminal);
    }

    static void checkNodesOrRack(@Nullable List<String> nodes, @Nullable String rack) {
        if ((nodes == null) == (rack == null)) {
            throw Failure.usage("Give either NODE or --rack.");
        }
    }

    /** For a sentence: "node 1", or "nodes 1, 2". */
    static String named(List<Integer> nodeIds) {
        return (nodeIds.size() == 1 ? "node " : "nodes ")
                + nodeIds.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    static List<String> asNames(List<Integer> nodeIds) {
        return nodeIds.stream().map(String::valueOf).toList();
    }
}
