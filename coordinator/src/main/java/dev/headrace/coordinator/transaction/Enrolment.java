package dev.headrace.coordinator.transaction;

import dev.headrace.protocol.PartitionId;
import java.util.List;

/**
 * Asks whether a producer may write to some partitions in its transaction.
 *
 * @param add whether to add them, beginning a transaction if need be, or only to verify that they have been added
 */
public record Enrolment(
        String transactionalId, long producerId, short producerEpoch, List<PartitionId> partitions, boolean add) {
    public Enrolment {
        partitions = List.copyOf(partitions);
    }
}
