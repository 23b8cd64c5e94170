package dev.headrace.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One replica's record batches. Its offsets obey {@code start <= end} and {@code synced <= written <= end}.
 *
 * <p>One caller at a time may change a log; any thread may read it. Only the methods that throw {@link IOException}
 * touch the disk on the caller's thread, so the others are safe on an event loop.
 */
public interface Log {
    /** The first offset that may be read. */
    long startOffset();

    /** The offset that the next batch gets. */
    long endOffset();

    /** Everything below this offset can be read, and survives the end of the process. */
    long writtenOffset();

    /** Everything below this offset survives a loss of power. */
    long syncedOffset();

    /** The highest offset given to {@link #markCommitted}. A restart may lower it, and it is never above the end. */
    long committedOffset();

    /** Below this offset compaction has durably removed every record that a later one there replaces. */
    long compactedOffset();

    long sizeBytes();

    /** What is wrong with this log, naming the file and offset, or null. A damaged log changes no more. */
    @Nullable
    String damage();

    /**
     * Sets what runs after the start, written, synced or compacted offset moves, the log is found damaged, or the store
     * fails. Where appends are synced, a write may be announced only with its sync. The listener runs on a storage
     * thread that holds no lock, and must not block.
     */
    void onChange(Runnable listener);

    /**
     * Queues one valid batch, the buffer's readable bytes, whose base offset is at least {@link #endOffset}. The end
     * offset, epochs and producers include it on return. The log releases the buffer. See {@link LogStore#submit}.
     *
     * <p>The caller bounds what is queued, by counting a batch as in flight until the written offset has passed it. A
     * log that is damaged, deleted or in a stopped store drops the batch: only its end offset moves.
     *
     * @return false if the batch was dropped, as every later one will be
     */
    boolean append(ByteBuf batch);

    /** Says that everything below the high watermark is acknowledged. Retention and compaction stay below it. */
    void markCommitted(long highWatermark);

    /**
     * Says that every replica has compacted below the offset. Compaction drops tombstones only below the highest offset
     * given since the store was opened, so that no replica is left with a value whose tombstone it never sees.
     */
    void allowTombstoneRemovalBelow(long offset);

    /**
     * Drops everything below the offset. The future completes once the new start is durable. An offset beyond the end
     * moves the end there too; then, as with {@link #truncateTo}, the log takes no other change until it completes.
     */
    CompletableFuture<Void> advanceStart(long startOffset);

    /**
     * Drops the batch that holds the offset and all later ones, and moves the start back if it lies beyond the new end.
     * The end may also fall back over a gap before that batch, but not over one below the start.
     * Append or advance the start again only once the future has completed.
     */
    CompletableFuture<Void> truncateTo(long endOffset);

    LogHistories histories();

    LogTransactions transactions();

    /**
     * Like {@link #read}, but only from what was written so recently that it is in the page cache, and without any
     * I/O. Returns null when the caller has to use {@link #read} instead.
     */
    @Nullable
    LogSlice readRecent(ReadRange range);

    /**
     * Finds whole batches, checks their checksums, and leaves them in the page cache. Where the offset lies in a gap,
     * the slice starts at the next batch. It is empty only if no batch lies in the range or the first does not fit.
     *
     * @throws org.apache.kafka.common.errors.OffsetOutOfRangeException if the offset is below the start
     */
    LogSlice read(ReadRange range) throws IOException;

    /** Like {@link #backlog}, but without any I/O. Returns null when the caller has to use that instead. */
    @Nullable
    Backlog recentBacklog(long offset, long limitOffset);

    /** The written batches from the one that holds the offset up to the limit, which is where one starts. */
    Backlog backlog(long offset, long limitOffset) throws IOException;

    /** The first record from the start offset on, and below the limit, whose timestamp is at least the given one. */
    Optional<TimestampMatch> firstAtOrAfter(long timestampMs, long limitOffset) throws IOException;

    /** The first of the records with the highest timestamp, from the start offset on and below the limit. */
    Optional<TimestampMatch> latestByTimestamp(long limitOffset) throws IOException;
}
