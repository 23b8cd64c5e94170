package dev.headrace.coordinator.transaction;

/** Where an id's latest transaction stands. */
enum Phase {
    EMPTY(0, "Empty"),
    OPEN(1, "Ongoing"),
    COMMITTING(2, "PrepareCommit"),
    ABORTING(3, "PrepareAbort"),
    COMMITTED(4, "CompleteCommit"),
    ABORTED(5, "CompleteAbort");

    private final int code;
    private final String kafkaName;

    Phase(int code, String kafkaName) {
        this.code = code;
        this.kafkaName = kafkaName;
    }

    /** What is stored. */
    int code() {
        return code;
    }

    String kafkaName() {
        return kafkaName;
    }

    /** Decided, with markers still to be written. */
    boolean isCompleting() {
        return this == COMMITTING || this == ABORTING;
    }

    boolean isUnfinished() {
        return this == OPEN || isCompleting();
    }

    boolean commits() {
        return this == COMMITTING || this == COMMITTED;
    }

    boolean aborts() {
        return this == ABORTING || this == ABORTED;
    }
}
