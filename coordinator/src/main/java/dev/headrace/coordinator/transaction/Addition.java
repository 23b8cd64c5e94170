package dev.headrace.coordinator.transaction;

import dev.headrace.coordinator.transaction.Rule.Answer;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Adds partitions to the owner's transaction, or says which are in it. The connection is null unless the producer itself asks. */
record Addition(Enrolment enrolment, @Nullable Long connectionId) implements Rule {
    /** It keeps a transaction's record to about 2 MB. */
    static final int MAX_PARTITIONS = 100_000;

    @Override
    public Step decide(@Nullable Transaction current, @Nullable Producer fresh, long nowMs) {
        if (current == null) {
            return Step.refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
        }
        Errors error = current.ownership().judge(new Producer(enrolment.producerId(), enrolment.producerEpoch()));
        if (error != Errors.NONE) {
            return Step.refuse(error);
        }
        boolean open = current.phase() == Phase.OPEN;
        if (!enrolment.add()
                || enrolment.partitions().isEmpty()
                || (open && current.partitions().containsAll(enrolment.partitions()))) {
            return new Finish(null, new Answer(Errors.NONE, current.owner(), open ? current.partitions() : Set.of()));
        }
        if (current.phase().isCompleting()) {
            return new AwaitCompletion(null);
        }
        Transaction next = current.adding(enrolment.partitions(), nowMs);
        return next.partitions().size() > MAX_PARTITIONS
                ? Step.refuse(Errors.INVALID_TXN_STATE)
                : new Finish(next, new Answer(Errors.NONE, next.owner(), next.partitions()));
    }
}
