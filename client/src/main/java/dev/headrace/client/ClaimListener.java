package dev.headrace.client;

/**
 * Hears of changes. Every method is called from within {@link ClaimedConsumer#poll}, on its thread, and may use the
 * consumer except to poll or close it. An exception leaves through {@code poll}, and that call is not repeated.
 */
public interface ClaimListener {
    /** The group's partitions, their holders or its state have changed. The first poll always calls this. */
    default void onChange(GroupView group) {}

    /** A claim was granted, to the rule or to {@link ClaimedConsumer#claim}. None of its records has been returned. */
    default void onClaimed(Claim claim) {}

    /**
     * An operator has moved the partition. This claim replaces the last, under which nothing more can be committed, and
     * records continue from its start offset.
     */
    default void onMoved(Claim claim) {}

    /** The rule or the group's policy is about to give the claim up. This is the last chance to commit. */
    default void onReleasing(Claim claim) {}

    /** The claim has ended, because its session did or its topic was deleted. Another member may hold it already. */
    default void onLost(Claim claim) {}

    /** The lease has run out. No records are returned, and work on any claim must stop until {@link #onResumed}. */
    default void onSuspended() {}

    /** There is a lease again. Claims that have not been reported lost were held throughout. */
    default void onResumed() {}
}
