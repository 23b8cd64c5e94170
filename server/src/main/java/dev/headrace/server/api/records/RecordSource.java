package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Where one partition of one fetch gets its records. It lasts for all the attempts of that fetch, which start at the same
 * offset, so it may remember what an earlier one found. One thread has it at a time.
 */
public interface RecordSource {
    /** The partition as the reader knows it. */
    PartitionId partition();

    /** The topic as the reader knows it. */
    String topic();

    /** Whose offsets, epochs and watermarks the reader is told. */
    ReadableReplica replica();

    /** Whether nothing that a reader at this offset would get has been removed. */
    default boolean hasAllFrom(long offset) {
        return offset >= replica().startOffset();
    }

    /**
     * Reads a range that is not empty, and for a {@code read_committed} fetch ends at the stable offset.
     *
     * @param mayBlock false on an event loop
     * @return null to be called again on a thread that may block
     */
    @Nullable
    Excerpt read(ReadRange range, boolean mayBlock) throws IOException;

    /** Called on the event loop if the last excerpt is going out to the reader. */
    default void sent() {}
}
