package dev.headrace.cli.user;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.login.PasswordFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a new password comes from: never an argument, which other users of the machine can see. */
final class NewPassword {
    private static final String OPTION = "--new-password-file";
    private static final String VARIABLE = "HEADRACE_NEW_PASSWORD";

    @Option(
            names = OPTION,
            paramLabel = "FILE",
            description = "Holds the new password. Default: " + VARIABLE + ", or else a prompt.")
    private @Nullable Path file;

    String read(Terminal terminal) {
        if (file != null) {
            try {
                return PasswordFile.read(OPTION, file);
            } catch (IOException e) {
                throw Failure.usage(e.getMessage() + ".");
            }
        }
        String given = terminal.environment().getOrDefault(VARIABLE, "");
        if (!given.isEmpty()) {
            return given;
        }
        if (!terminal.isInteractive()) {
            throw Failure.usage(
                    "There is no terminal to ask on. Give the new password with " + OPTION + " or " + VARIABLE + ".");
        }
        String typed = terminal.askSecret("New password: ");
        if (typed.isEmpty()) {
            throw Failure.of("A password cannot be empty. Nothing was changed.");
        }
        if (!typed.equals(terminal.askSecret("The same again: "))) {
            throw Failure.of("The two differ. Nothing was changed.");
        }
        return typed;
    }
}
