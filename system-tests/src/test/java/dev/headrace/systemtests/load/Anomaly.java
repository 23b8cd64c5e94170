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
    /** A view has shown a record that does not match its filter. */
    UNFILTERED,
    /** A commit was accepted under a claim that another had replaced. */
    TWO_HOLDERS,
    /** A claim's token is not above those before it. */
    TOKEN_WENT_BACK,
    /** A nearly full disk was not refused with its cause, or the refusal did not end by itself. */
    FULL_DISK_MISHANDLED,
    /** Heap, direct memory, threads or open files have grown under an even load. */
    LEAK,
    /** A client gave up, though no fault lasts as long as it retries. */
    REQUEST_FAILED,
    /** A node logged an error, ended by itself, stopped with an error, or left damaged files. */
    NODE_FAILED
}
