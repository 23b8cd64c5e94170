package dev.headrace.replication;

import dev.headrace.cluster.PartitionState;

/**
 * The least that any follower for which the leader waits has done.
 *
 * @param meetsMinimum whether the committed in-sync set is large enough to acknowledge anything
 */
record Replicated(long writtenOffset, long syncedOffset, long startOffset, boolean meetsMinimum) {
    /** Before any follower has been heard from. */
    static Replicated initially(PartitionState state) {
        long offset = state.inSync().size() == 1 ? Long.MAX_VALUE : -1;
        return new Replicated(offset, offset, offset, state.inSync().size() >= state.minInSync());
    }
}
