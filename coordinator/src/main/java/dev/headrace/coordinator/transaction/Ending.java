package dev.headrace.coordinator.transaction;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * EndTxn.
 *
 * @param bumps whether the producer takes a new epoch for each transaction (KIP-890)
 */
record Ending(Producer caller, boolean commit, boolean bumps, long connectionId) implements Rule {
    @Override
    public Step decide(@Nullable Transaction current, @Nullable Producer fresh, long nowMs) {
        if (current == null) {
            return Step.refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
        }
        Ownership ownership = current.ownership();
        if (commit && ownership.committers().contains(caller)) {
            // An error would tell it that its commit failed. The epoch that it gets is fenced like its own.
            return Step.accept(null, bumps ? caller.retired() : caller);
        }
        if (bumps && caller.equals(ownership.former())) {
            return repeated(current, fresh, nowMs);
        }
        Errors error = ownership.judge(caller);
        if (error != Errors.NONE) {
            // A definite error would say that it did not commit. Its own time-out tells it that nobody knows.
            return Step.refuse(commit && ownership.mayHaveForgotten(caller) ? Errors.COORDINATOR_NOT_AVAILABLE : error);
        }
        return bumps ? withNewEpoch(current, fresh, nowMs) : withSameEpoch(current, nowMs);
    }

    private Step withSameEpoch(Transaction current, long nowMs) {
        if (current.phase() == Phase.OPEN) {
            return Step.accept(current.decided(commit, current.ownership(), nowMs), caller);
        }
        return agreesWith(current.phase()) ? Step.accept(null, caller) : Step.refuse(Errors.INVALID_TXN_STATE);
    }

    /** An abort needs no open transaction: the producer cannot know whether a batch of its is about to begin one. */
    private Step withNewEpoch(Transaction current, @Nullable Producer fresh, long nowMs) {
        if (commit && current.phase() != Phase.OPEN) {
            return Step.refuse(Errors.INVALID_TXN_STATE);
        }
        if (current.phase().isCompleting()) {
            return new AwaitCompletion(null);
        }
        Producer next = caller.hasUsableSuccessor() ? caller.bumped() : fresh;
        if (next == null) {
            return new AwaitProducerId();
        }
        return Step.accept(current.decided(commit, current.ownership().passedTo(next, caller), nowMs), next);
    }

    /** The caller's transaction has been decided already, by its own earlier request or by its time-out. */
    private Step repeated(Transaction current, @Nullable Producer fresh, long nowMs) {
        if (!agreesWith(current.phase())) {
            return Step.refuse(current.phase().commits() ? Errors.INVALID_TXN_STATE : Errors.PRODUCER_FENCED);
        }
        if (current.owner().isUsable()) {
            return Step.accept(null, current.owner());
        }
        return fresh == null
                ? new AwaitProducerId()
                : Step.accept(current.ownedBy(current.ownership().passedTo(fresh, caller), nowMs), fresh);
    }

    private boolean agreesWith(Phase phase) {
        return commit ? phase.commits() : phase.aborts();
    }
}
