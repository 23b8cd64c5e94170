package dev.headrace.cli.user;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace user}. */
public final class UserCommands {
    private UserCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "user",
                "Manage who can log in.",
                new SetPassword.Create(terminal),
                new ListUsers(terminal),
                new SetPassword.Change(terminal),
                new DeleteUser(terminal),
                new ResetAdminPassword(terminal));
    }
}
