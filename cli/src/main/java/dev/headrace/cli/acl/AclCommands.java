package dev.headrace.cli.acl;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace acl}. */
public final class AclCommands {
    private AclCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "acl", "Say who may do what.", new AddAcls(terminal), new ListAcls(terminal), new DeleteAcls(terminal));
    }
}
