package dev.headrace.coordinator.markers;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import java.util.List;

/**
 * Markers on their way to one node.
 *
 * @param number higher than that of every earlier delivery from the same process
 */
public record Delivery(long number, List<Item> items) {
    /**
     * One marker for one partition.
     *
     * @param origin the index of the transaction's partition of the state topic
     * @param leaderEpoch the only leadership of the partition that may take it
     */
    public record Item(int origin, Marker marker, PartitionId partition, int leaderEpoch) {}

    public Delivery {
        items = List.copyOf(items);
    }
}
