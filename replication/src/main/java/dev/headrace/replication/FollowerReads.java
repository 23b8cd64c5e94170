package dev.headrace.replication;

import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.wire.Note;
import dev.headrace.storage.Backlog;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A follower's copy as consumers see it, for as long as one stream feeds it (KIP-392). Any thread may read it; the
 * replication loop moves it on. Its monitor is held for no callback.
 */
final class FollowerReads implements ReadableReplica {
    /** After this many acks without a fetch, the leader is told that the readers have gone. */
    static final int ACKS_PER_FETCH = 100;

    private final Replica replica;
    private final Log log;
    private final Note.Begin begin;
    private final int nodeId;
    private final List<Runnable> watchers = new ArrayList<>();
    private volatile long highWatermark;
    private volatile boolean open;

    /** A lost update only changes how soon the next high watermark is heard of. */
    private volatile int acksLeft;

    FollowerReads(Replica replica, Note.Begin begin, int nodeId) {
        this.replica = replica;
        this.log = replica.log();
        this.begin = begin;
        this.nodeId = nodeId;
    }

    /** Whether a fetch may read here now. It counts as one that does. */
    boolean admit() {
        acksLeft = ACKS_PER_FETCH;
        return open && isFit();
    }

    /** A copy with gaps in its histories could not tell which transactions are open or aborted. */
    private boolean isFit() {
        PartitionState state = replica.state();
        return state.leaderEpoch() == begin.leaderEpoch()
                && state.isInSyncAndVerified(nodeId)
                && !log.histories().arePartial()
                && log.damage() == null;
    }

    /** Catches up with the log and the metadata. */
    void refresh() {
        // The leader may acknowledge what it has heard this copy hold, and this copy's later batches be still queued.
        moveTo(Math.max(log.startOffset(), Math.min(log.committedOffset(), log.writtenOffset())), isFit());
    }

    void end() {
        moveTo(highWatermark, false);
    }

    private void moveTo(long nextHighWatermark, boolean nextOpen) {
        List<Runnable> toTell;
        synchronized (this) {
            if (nextHighWatermark == highWatermark && nextOpen == open) {
                return;
            }
            highWatermark = nextHighWatermark;
            open = nextOpen;
            toTell = List.copyOf(watchers);
        }
        toTell.forEach(Runnable::run);
    }

    /** What the leader should know now. */
    Note.Offer offer(boolean withAck) {
        int left = acksLeft;
        if (withAck && left > 0) {
            acksLeft = left - 1;
        }
        return new Note.Offer(begin.stream(), open ? log.startOffset() : Note.Offer.NOTHING, left > 0);
    }

    @Override
    public PartitionId id() {
        return replica.id();
    }

    @Override
    public boolean leads() {
        return false;
    }

    @Override
    public PartitionPolicy policy() {
        return replica.policy();
    }

    @Override
    public int leaderEpoch() {
        return begin.leaderEpoch();
    }

    @Override
    public long startOffset() {
        return log.startOffset();
    }

    @Override
    public long lastStableOffset() {
        return log.transactions().stableOffset(highWatermark);
    }

    @Override
    public long highWatermark() {
        return highWatermark;
    }

    @Override
    public long endOffset() {
        return log.endOffset();
    }

    @Override
    public EpochEnd endOfEpoch(int epoch) {
        return EpochEnd.find(epoch, epochStarts(), log.endOffset());
    }

    @Override
    public int epochAt(long offset) {
        return EpochEnd.epochAt(offset, epochStarts());
    }

    /** No epoch begins during a stream, so the leader's list stays whole. */
    private List<EpochStart> epochStarts() {
        return begin.log().epochs().starts();
    }

    @Override
    public @Nullable LogSlice readRecent(ReadRange range) {
        return log.readRecent(range.below(highWatermark));
    }

    @Override
    public LogSlice read(ReadRange range) throws IOException {
        return log.read(range.below(highWatermark));
    }

    @Override
    public @Nullable Backlog recentBacklog(long offset, long limitOffset) {
        return log.recentBacklog(offset, limitOffset);
    }

    @Override
    public Backlog backlog(long offset, long limitOffset) throws IOException {
        return log.backlog(offset, limitOffset);
    }

    @Override
    public synchronized boolean watch(long seenHighWatermark, Runnable watcher) {
        watchers.add(watcher);
        return highWatermark == seenHighWatermark && open;
    }

    @Override
    public synchronized void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }
}
