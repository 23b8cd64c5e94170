package dev.headrace.replication;

import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Backlog;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A leadership as consumers see it. */
record LeaderReads(PartitionLeader leader) implements ReadableReplica {
    @Override
    public PartitionId id() {
        return leader.id();
    }

    @Override
    public boolean leads() {
        return true;
    }

    @Override
    public PartitionPolicy policy() {
        return leader.policy();
    }

    @Override
    public int leaderEpoch() {
        return leader.epoch();
    }

    @Override
    public int epochAt(long offset) {
        return leader.epochAt(offset);
    }

    @Override
    public long startOffset() {
        return leader.startOffset();
    }

    @Override
    public long lastStableOffset() {
        return leader.lastStableOffset();
    }

    @Override
    public long highWatermark() {
        return leader.highWatermark();
    }

    @Override
    public long endOffset() {
        return leader.endOffset();
    }

    @Override
    public EpochEnd endOfEpoch(int epoch) {
        return leader.endOfEpoch(epoch);
    }

    @Override
    public @Nullable LogSlice readRecent(ReadRange range) {
        return leader.log().readRecent(range.below(highWatermark()));
    }

    @Override
    public LogSlice read(ReadRange range) throws IOException {
        return leader.read(range);
    }

    @Override
    public @Nullable Backlog recentBacklog(long offset, long limitOffset) {
        return leader.log().recentBacklog(offset, limitOffset);
    }

    @Override
    public Backlog backlog(long offset, long limitOffset) throws IOException {
        return leader.log().backlog(offset, limitOffset);
    }

    @Override
    public boolean watch(long seenHighWatermark, Runnable watcher) {
        return leader.watch(seenHighWatermark, watcher);
    }

    @Override
    public void unwatch(Runnable watcher) {
        leader.unwatch(watcher);
    }
}
