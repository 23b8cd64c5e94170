package dev.headrace.coordinator.classic;

/** Where a classic group is in its cycle. */
public enum Phase {
    /** No members. */
    EMPTY(0, "Empty"),
    /** Waiting for the members to join. */
    JOINING(1, "PreparingRebalance"),
    /** Waiting for the leader's assignment. */
    ASSIGNING(2, "CompletingRebalance"),
    STABLE(3, "Stable");

    private final int storedCode;
    private final String kafkaName;

    Phase(int storedCode, String kafkaName) {
        this.storedCode = storedCode;
        this.kafkaName = kafkaName;
    }

    int storedCode() {
        return storedCode;
    }

    public String kafkaName() {
        return kafkaName;
    }
}
