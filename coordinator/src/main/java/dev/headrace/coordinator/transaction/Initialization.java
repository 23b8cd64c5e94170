package dev.headrace.coordinator.transaction;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * InitProducerId: a producer takes the id over, or its owner asks for a new epoch (KIP-360).
 *
 * @param caller what the producer has been so far; null for a new one
 */
record Initialization(@Nullable Producer caller, int timeoutMs) implements Rule {
    @Override
    public Step decide(@Nullable Transaction current, @Nullable Producer fresh, long nowMs) {
        if (current == null) {
            return fresh == null ? new AwaitProducerId() : begin(new Ownership(fresh, caller, List.of()), nowMs);
        }
        Ownership ownership = current.ownership();
        boolean repeated = caller != null && caller.equals(ownership.former());
        if (caller != null && !repeated && ownership.judge(caller) != Errors.NONE) {
            return Step.refuse(Errors.PRODUCER_FENCED);
        }
        if (current.phase().isUnfinished()) {
            return new AwaitCompletion(current.phase() == Phase.OPEN ? current.fenced(caller != null, nowMs) : null);
        }
        Producer owner = ownership.owner();
        Producer next = repeated && owner.isUsable() ? owner : owner.hasUsableSuccessor() ? owner.bumped() : fresh;
        if (next == null) {
            return new AwaitProducerId();
        }
        Ownership settled = current.phase() == Phase.COMMITTED ? ownership.rememberingCommit() : ownership;
        return begin(settled.passedTo(next, caller), nowMs);
    }

    private Step begin(Ownership ownership, long nowMs) {
        return Step.accept(Transaction.empty(ownership, timeoutMs, nowMs), ownership.owner());
    }
}
