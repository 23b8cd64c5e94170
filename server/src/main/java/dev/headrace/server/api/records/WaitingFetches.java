package dev.headrace.server.api.records;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the heap of fetches that wait for records, by the partitions that they name. Narrow ones are not counted: the
 * limit on connections bounds those. Any thread may use it.
 */
final class WaitingFetches {
    static final int MAX_UNCOUNTED_PARTITIONS = 16;

    /** Several times what a partition takes while it waits. */
    private static final int HEAP_BYTES_PER_PARTITION = 1024;

    private final long maxPartitions;
    private final AtomicLong partitions = new AtomicLong();

    WaitingFetches(long heapBytes) {
        this.maxPartitions = heapBytes / HEAP_BYTES_PER_PARTITION;
    }

    /** Returns whether the fetch may wait. If so, {@link #leave} must follow. */
    boolean enter(int partitionCount) {
        if (partitionCount <= MAX_UNCOUNTED_PARTITIONS || partitions.addAndGet(partitionCount) <= maxPartitions) {
            return true;
        }
        leave(partitionCount);
        return false;
    }

    void leave(int partitionCount) {
        if (partitionCount > MAX_UNCOUNTED_PARTITIONS) {
            partitions.addAndGet(-partitionCount);
        }
    }
}
