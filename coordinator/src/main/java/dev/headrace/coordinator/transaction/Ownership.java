package dev.headrace.coordinator.transaction;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a transactional id.
 *
 * @param former what the owner was before its epoch was last raised, until it shows that it knows the new one
 * @param committers the latest earlier owners whose last transaction committed, which they may not have heard
 */
record Ownership(Producer owner, @Nullable Producer former, List<Producer> committers) {
    static final int MAX_COMMITTERS = 8;

    Ownership passedTo(Producer next, @Nullable Producer from) {
        return new Ownership(next, from, committers);
    }

    /** For an owner whose latest transaction committed, and which is about to be replaced. */
    Ownership rememberingCommit() {
        var latest = new ArrayList<>(committers);
        latest.add(former == null ? owner : former);
        return new Ownership(
                owner, former, List.copyOf(latest.subList(Math.max(0, latest.size() - MAX_COMMITTERS), latest.size())));
    }

    /** Whether it may be an owner from before the committers that are remembered, whose outcome is no longer known. */
    boolean mayHaveForgotten(Producer producer) {
        if (committers.size() < MAX_COMMITTERS) {
            return false;
        }
        Producer oldest = committers.get(0);
        return producer.id() == oldest.id()
                ? producer.epoch() < oldest.epoch()
                : producer.id() != owner.id() && (former == null || producer.id() != former.id());
    }

    /** NONE for the owner, and for anyone else why it is not. */
    Errors judge(Producer producer) {
        if (producer.equals(owner) && producer.isUsable()) {
            return Errors.NONE;
        }
        return producer.id() == owner.id() || producer.equals(former)
                ? Errors.PRODUCER_FENCED
                : Errors.INVALID_PRODUCER_ID_MAPPING;
    }
}
