package dev.headrace.coordinator.markers;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import java.util.concurrent.CompletableFuture;

/** The partitions that this node leads, as markers reach them. It is called on one thread and must not block. */
public interface MarkerSink {
    /**
     * Queues a marker behind those of earlier calls, if this node leads the partition in exactly that epoch. The future
     * completes, on any thread, once no crash can lose the marker. A {@link dev.headrace.protocol.Refusal} may be
     * thrown or fail the future. A marker that is there already succeeds again.
     */
    CompletableFuture<?> write(PartitionId partition, int leaderEpoch, Marker marker);

    /** Starts writing what has been queued. */
    void submit();
}
