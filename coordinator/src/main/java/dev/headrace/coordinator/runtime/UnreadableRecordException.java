package dev.headrace.coordinator.runtime;

import org.jspecify.annotations.Nullable;

/** A record of a newer or broken format. Skipping it would serve wrong state, so its partition is not served. */
public final class UnreadableRecordException extends RuntimeException {
    public UnreadableRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    public UnreadableRecordException(String message) {
        super(message);
    }
}
