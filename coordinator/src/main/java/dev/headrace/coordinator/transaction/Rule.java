package dev.headrace.coordinator.transaction;

import dev.headrace.protocol.PartitionId;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A producer's request, as a function of its id's state. It is asked again after each wait. */
interface Rule {
    /** The fresh producer is an unused id, and is there once the rule has asked for one. */
    Step decide(@Nullable Transaction current, @Nullable Producer fresh, long nowMs);

    /**
     * What the producer is told.
     *
     * @param producer what it is to use from now on
     * @param open the partitions of the transaction that it has open
     */
    record Answer(Errors error, Producer producer, Set<PartitionId> open) {
        static Answer refusal(Errors error) {
            return new Answer(error, Producer.NONE, Set.of());
        }
    }

    /** What is to happen next. */
    sealed interface Step {
        static Step refuse(Errors error) {
            return new Finish(null, Answer.refusal(error));
        }

        static Step accept(@Nullable Transaction next, Producer producer) {
            return new Finish(next, new Answer(Errors.NONE, producer, Set.of()));
        }
    }

    /** Stores the state, if there is one, and answers. */
    record Finish(@Nullable Transaction next, Answer answer) implements Step {}

    /** Stores the state, if there is one, and waits until the transaction has completed. */
    record AwaitCompletion(@Nullable Transaction next) implements Step {}

    /** Waits for an unused producer id. */
    record AwaitProducerId() implements Step {}
}
