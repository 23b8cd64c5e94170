package dev.headrace.coordinator.claimed;

/** Which of two rival start offsets for a partition wins. */
public enum OnConflict {
    SMALLER("smaller"),
    LARGER("larger");

    private final String label;

    OnConflict(String label) {
        this.label = label;
    }

    /** Its name in messages and on disk. */
    String label() {
        return label;
    }

    long choose(long one, long other) {
        return this == SMALLER ? Math.min(one, other) : Math.max(one, other);
    }
}
