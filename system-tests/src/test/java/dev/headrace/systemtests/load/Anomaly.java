package dev.headrace.systemtests.load;

/** The ways in which a run can go wrong. */
public enum Anomaly {
    /** Something that was acknowledged is gone. */
    LOST,
    /** A log holds more than was acknowledged. */
    DUPLICATED,
    REORDERED,
    /** One offset has named two records. */
    OFFSET_REUSED,
    /** A deleted key or topic is back. */
    UNDELETED,
    COMMIT_WENT_BACK,
    /** A record or offset of an open or aborted transaction was shown as committed. */
    UNCOMMITTED_READ,
    /** Transfers have made or destroyed money. */
    UNBALANCED,
    /** A last stable offset has stopped moving. */
    STUCK,
    /** A client gave up, though no fault lasts as long as it retries. */
    REQUEST_FAILED,
    /** A node logged an error, ended by itself, stopped with an error, or left damaged files. */
    NODE_FAILED
}
