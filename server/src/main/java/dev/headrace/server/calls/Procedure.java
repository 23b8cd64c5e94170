package dev.headrace.server.calls;

/** What one node can ask of another, with its code on the wire and the time that the caller gives it. */
public enum Procedure {
    /** An HTTP call that a client sent to the wrong node. */
    HTTP(1, 30_000),
    /** Where the logs of some partitions that the node leads begin and end. */
    LOG_BOUNDS(2, 2_000),
    /** Whether some partitions are in a transaction that the node coordinates, or that they be added to it. */
    ENROL(8, 5_000),
    /** Markers for partitions that the node leads. */
    WRITE_MARKERS(9, 2_000),
    /** Who holds the partitions of the topics that a group's pause or flow rule covers. */
    ANNOUNCE_HOLDERS(16, 5_000),
    /** The groups that the node coordinates, or those of them that read some topics. */
    LIST_GROUPS(17, 5_000),
    /** What those groups hold of some topics. */
    LIST_HOLDERS(18, 2_000),
    /** What the flow rules hold back on the node. */
    HELD_BACK(24, 2_000),

    /** The first offsets at or after a time, in some partitions that the node leads. */
    OFFSETS_AT_TIME(19, 20_000),
    /** What lies after some offsets, in partitions that the node leads. */
    LAG(20, 2_000),
    /** The node's disk, connections and recent traffic. */
    USAGE(32, 2_000),
    /** The sizes of some of its replicas. */
    SIZES(33, 2_000),
    /** Some records of partitions that it leads. */
    SEARCH(34, 10_000),
    /** One record for a partition that it leads. */
    APPEND(35, 20_000);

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
