package dev.headrace.replication;

import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Backlog;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What consumers may read of this node's copy of a partition, for as long as it keeps its role in one leader epoch. Two
 * are equal if they stand for the same. Any thread may call it, and only what throws {@link IOException} blocks.
 */
public interface ReadableReplica {
    static ReadableReplica of(PartitionLeader leader) {
        return new LeaderReads(leader);
    }

    PartitionId id();

    boolean leads();

    PartitionPolicy policy();

    int leaderEpoch();

    long startOffset();

    /** No transaction below it is undecided. It is never above a high watermark that is read afterwards. */
    long lastStableOffset();

    /** Everything below it is acknowledged and can be read here. */
    long highWatermark();

    long endOffset();

    EpochEnd endOfEpoch(int epoch);

    /** The leader epoch under which the offset was, or will be, written; -1 if that is no longer known. */
    int epochAt(long offset);

    /** Batches that can be had without I/O, or null if {@link #read} is needed. None is past the high watermark. */
    @Nullable
    LogSlice readRecent(ReadRange range);

    /**
     * See {@link dev.headrace.storage.Log#read}. No batch is past the high watermark.
     *
     * @throws dev.headrace.protocol.Refusal in place of an empty slice, if this was a leadership and has ended
     */
    LogSlice read(ReadRange range) throws IOException;

    /** Like {@link #backlog}, but null if that would take I/O. */
    @Nullable
    Backlog recentBacklog(long offset, long limitOffset);

    /** See {@link dev.headrace.storage.Log#backlog}. */
    Backlog backlog(long offset, long limitOffset) throws IOException;

    /**
     * Runs the watcher, on another thread, whenever the high watermark moves or the role ends.
     *
     * @return false if one of those has happened since the caller saw the given high watermark
     */
    boolean watch(long seenHighWatermark, Runnable watcher);

    /** Undoes one {@link #watch}. */
    void unwatch(Runnable watcher);
}
