package dev.headrace.coordinator.transaction;

import dev.headrace.protocol.PartitionId;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored for a transactional id.
 *
 * @param partitions those that the transaction may have written to, while it is unfinished
 * @param seal what its markers carry, while it is completing
 * @param startedAtMs -1 while the owner has begun none
 */
record Transaction(
        Ownership ownership,
        int timeoutMs,
        Phase phase,
        Set<PartitionId> partitions,
        @Nullable Seal seal,
        long startedAtMs,
        long updatedAtMs) {

    /** @param bumped whether the epoch is one higher than that of the transaction's records */
    record Seal(Producer producer, boolean bumped) {}

    static Transaction empty(Ownership ownership, int timeoutMs, long nowMs) {
        return new Transaction(ownership, timeoutMs, Phase.EMPTY, Set.of(), null, -1, nowMs);
    }

    Producer owner() {
        return ownership.owner();
    }

    /** Begins a transaction unless one is open. */
    Transaction adding(Collection<PartitionId> more, long nowMs) {
        var all = new LinkedHashSet<>(partitions);
        all.addAll(more);
        return new Transaction(
                ownership.passedTo(owner(), null),
                timeoutMs,
                Phase.OPEN,
                Collections.unmodifiableSet(all),
                null,
                phase == Phase.OPEN ? startedAtMs : nowMs,
                nowMs);
    }

    /** Any change of owner goes with markers of a higher epoch, which fence what is still on its way. */
    Transaction decided(boolean commit, Ownership next, long nowMs) {
        boolean bumped = !next.owner().equals(owner());
        var decided = new Transaction(
                next,
                timeoutMs,
                commit ? Phase.COMMITTING : Phase.ABORTING,
                partitions,
                new Seal(bumped ? owner().bumped() : owner(), bumped),
                phase == Phase.OPEN ? startedAtMs : nowMs,
                nowMs);
        return partitions.isEmpty() ? decided.completed(nowMs) : decided;
    }

    /** Aborts it over the owner's head. If it is allowed to resume, it learns its new epoch by asking with the old. */
    Transaction fenced(boolean mayResume, long nowMs) {
        return decided(false, ownership.passedTo(owner().bumped(), mayResume ? owner() : null), nowMs);
    }

    Transaction completed(long nowMs) {
        Phase outcome = phase.commits() ? Phase.COMMITTED : Phase.ABORTED;
        return new Transaction(ownership, timeoutMs, outcome, Set.of(), null, startedAtMs, nowMs);
    }

    Transaction ownedBy(Ownership next, long nowMs) {
        return new Transaction(next, timeoutMs, phase, partitions, seal, startedAtMs, nowMs);
    }
}
