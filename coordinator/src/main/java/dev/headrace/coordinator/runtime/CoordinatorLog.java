package dev.headrace.coordinator.runtime;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * An internal partition, during one leader epoch. It is called on the coordinator's thread and must not block. Its
 * futures may complete on any thread.
 */
public interface CoordinatorLog {
    /** Completes once everything that the log holds now is acknowledged. */
    CompletableFuture<Extent> awaitAcknowledged();

    /** Reads some whole batches, from the one that holds the offset, and none at or past the limit. */
    CompletableFuture<Chunk> read(long offset, long limitOffset);

    /**
     * Appends one batch after those of earlier calls. The future completes once it is acknowledged. If it fails, the
     * batch may be in the log or not.
     */
    CompletableFuture<?> append(MemoryRecords batch);

    /** Starts writing what has been appended. */
    void submit();

    /** The offsets that a log covers. */
    record Extent(long startOffset, long endOffset) {}

    /** Batches, and the offset to read from next, which is higher than the one asked for. */
    record Chunk(MemoryRecords batches, long nextOffset) {}
}
