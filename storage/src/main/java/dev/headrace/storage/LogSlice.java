package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of whole batches in one segment file. It stays readable until it is closed, also if retention or compaction
 * removes the segment meanwhile. Whoever receives a slice closes it, once.
 */
public interface LogSlice extends AutoCloseable {
    int sizeBytes();

    /** The offset after the last batch; for an empty slice, the offset that was asked for. */
    long endOffset();

    /**
     * The aborted transactions that reach into these batches, in the order of their markers. It is empty unless the
     * read was {@link ReadRange#withAborted}, and complete only below the last stable offset.
     */
    List<AbortedTransaction> aborted();

    /** The file, for {@code sendfile}; null for an empty slice or a disk without real files. Do not close it. */
    @Nullable
    FileChannel file();

    /** Where the batches start in {@link #file}. */
    long filePosition();

    /** Copies all the batches to the target's position, and advances it. */
    void copyTo(ByteBuffer target) throws IOException;

    /** Never blocks. */
    @Override
    void close();
}
