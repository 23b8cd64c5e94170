package dev.headrace.cli.terminal;

import org.jspecify.annotations.Nullable;

/** Ends a command with one line that names the cause and the remedy. */
public class Failure extends RuntimeException {
    public static final int EXIT_FAILED = 1;
    public static final int EXIT_USAGE = 2;

    private final int exitCode;

    protected Failure(int exitCode, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.exitCode = exitCode;
    }

    /** The command was well formed, and was refused or did not succeed. */
    public static Failure of(String message) {
        return new Failure(EXIT_FAILED, message, null);
    }

    public static Failure of(String message, Throwable cause) {
        return new Failure(EXIT_FAILED, message, cause);
    }

    /** The command was wrong as it was given, and nothing was done. */
    public static Failure usage(String message) {
        return new Failure(EXIT_USAGE, message, null);
    }

    public int exitCode() {
        return exitCode;
    }
}
