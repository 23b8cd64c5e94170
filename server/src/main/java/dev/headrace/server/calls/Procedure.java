package dev.headrace.server.calls;

/** What one node can ask of another, with its code on the wire and the time that the caller gives it. */
public enum Procedure {
    /** An HTTP call that a client sent to the wrong node. */
    HTTP(1, 30_000),
    /** Where the logs of some partitions that the node leads begin and end. */
    LOG_BOUNDS(2, 2_000);

    private final byte code;
    private final long timeoutMs;

    Procedure(int code, long timeoutMs) {
        this.code = (byte) code;
        this.timeoutMs = timeoutMs;
    }

    byte code() {
        return code;
    }

    long timeoutMs() {
        return timeoutMs;
    }
}
