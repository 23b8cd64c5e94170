package dev.headrace.protocol.frames;

import org.jspecify.annotations.Nullable;

/** Bytes that are not a request. The protocol has no reply to that, so the connection is closed. */
public final class MalformedFrame extends RuntimeException {
    public MalformedFrame(String reason) {
        this(reason, null);
    }

    MalformedFrame(String reason, @Nullable Throwable cause) {
        super(reason, cause, false, false);
    }
}
