package dev.headrace.coordinator.records;

/** Who decides which member of a group reads what. */
public enum GroupKind {
    /** The group's leader, through JoinGroup and SyncGroup. */
    CLASSIC("classic"),
    /** The broker (KIP-848). */
    CONSUMER("consumer"),
    /** Each member, by claiming partitions. */
    CLAIMED("claimed");

    private final String label;

    GroupKind(String label) {
        this.label = label;
    }

    /** Its name in messages and listings. */
    public String label() {
        return label;
    }
}
