package dev.headrace.server;

import org.jspecify.annotations.Nullable;

/** Why a node did not start, in one line that gives the cause and the remedy. Nothing is left running. */
public final class StartupException extends Exception {
    public StartupException(String message) {
        super(message);
    }

    public StartupException(@Nullable String message, Throwable cause) {
        super(message, cause);
    }
}
