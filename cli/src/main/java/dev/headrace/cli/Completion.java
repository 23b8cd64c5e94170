package dev.headrace.cli;

import dev.headrace.cli.terminal.Terminal;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = Completion.NAME,
        description = "Print a script that completes commands and options in bash and zsh.",
        footer = {
            "%nExamples:",
            "  source <(headrace completion)",
            "  headrace completion > /etc/bash_completion.d/headrace"
        })
final class Completion implements Callable<Integer> {
    static final String NAME = "completion";

    private final Terminal terminal;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec spec;

    private Completion(Terminal terminal) {
        this.terminal = terminal;
    }

    static CommandLine create(Terminal terminal) {
        return new CommandLine(new Completion(terminal));
    }

    @Override
    public Integer call() {
        CommandSpec root = spec.root();
        AutoComplete.bash(root.name(), root.commandLine()).lines().forEach(terminal::println);
        return 0;
    }
}
