package dev.headrace.coordinator.transaction;

import dev.headrace.protocol.PartitionId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** How a partition's leader reaches the coordinator of a transaction, on whichever node. */
@FunctionalInterface
public interface Enroller {
    /**
     * Any thread may call, and it does not block. The future completes on any thread, after a bounded time, and never
     * fails. It has the codes of {@link TransactionCoordinator#enrol}, and COORDINATOR_NOT_AVAILABLE for a coordinator
     * that did not answer.
     */
    CompletableFuture<Map<PartitionId, Errors>> enrol(Enrolment enrolment);
}
