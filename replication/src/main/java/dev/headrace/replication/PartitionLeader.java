package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.LogStore;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TimestampMatch;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * This node's leadership of one partition, for one leader epoch. Everything that waits on it ends with it.
 *
 * <p>Any thread may call it. Its monitor guards its state and is held for no I/O and no callback, so an event loop
 * appends without a hand-over to another thread. Only the methods that throw {@link IOException} block.
 */
public final class PartitionLeader {
    private record Waiter(long endOffset, long order, Consumer<@Nullable Refusal> onOutcome) {}

    private static final Comparator<Waiter> BY_OFFSET =
            Comparator.comparingLong(Waiter::endOffset).thenComparingLong(Waiter::order);

    private final PartitionId id;
    private final EpochStart term;
    private final Log log;
    private final LogStore store;
    private final PriorityQueue<Waiter> waiters = new PriorityQueue<>(1, BY_OFFSET);
    private final List<Runnable> watchers = new ArrayList<>();
    private long nextWaiterOrder;
    private volatile PartitionPolicy policy;
    private volatile long highWatermark;
    private volatile @Nullable Refusal ended;

    PartitionLeader(PartitionId id, int epoch, Log log, LogStore store, PartitionPolicy policy) {
        this.id = id;
        this.term = new EpochStart(epoch, log.endOffset());
        this.log = log;
        this.store = store;
        this.policy = policy;
        this.highWatermark = log.startOffset();
    }

    public PartitionId id() {
        return id;
    }

    public int epoch() {
        return term.epoch();
    }

    public PartitionPolicy policy() {
        return policy;
    }

    public long startOffset() {
        return log.startOffset();
    }

    /** Everything below it is acknowledged, and nothing else is shown to readers. It never goes back. */
    public long highWatermark() {
        return highWatermark;
    }

    public long endOffset() {
        return log.endOffset();
    }

    /** Throws the reason if this leadership has ended, or its log can no longer be trusted. */
    public void checkServing() {
        Refusal reason = ended;
        if (reason != null) {
            throw reason;
        }
    }

    /** Appends a batch that the broker built itself. See {@link #append(ByteBuf, boolean)}. */
    public Placement append(ByteBuf batch) {
        return append(batch, false);
    }

    /**
     * Gives a valid batch its offsets and queues it for the disk, unless it is a retry. Call {@link Replicas#submit}
     * soon after. The buffer is released whatever happens.
     *
     * @param earlierBatchMissing whether the producer still has to repeat a batch that comes before this one
     * @throws Refusal if nothing was appended
     */
    public synchronized Placement append(ByteBuf batch, boolean earlierBatchMissing) {
        int at = batch.readerIndex();
        boolean handedOver = false;
        try {
            checkServing();
            long producerId = Batch.producerId(batch, at);
            StoredBatch original =
                    producerId < 0 ? null : Sequencing.judge(batch, log.producer(producerId), earlierBatchMissing);
            if (original != null) {
                return new Placement(original.baseOffset(), original.endOffset(), original.timestampMs(), true);
            }
            checkRoom(batch.readableBytes());
            long baseOffset = log.endOffset();
            Batch.place(batch, at, baseOffset, epoch());
            var placement = new Placement(baseOffset, Batch.endOffset(batch, at), Batch.maxTimestamp(batch, at), false);
            handedOver = true;
            log.append(batch);
            return placement;
        } finally {
            if (!handedOver) {
                batch.release();
            }
        }
    }

    private void checkRoom(int batchBytes) {
        if (policy.internal()) {
            return;
        }
        if (batchBytes > policy.log().rolling().segmentBytes()) {
            throw new Refusal(
                    Errors.RECORD_LIST_TOO_LARGE,
                    "The batch is larger than a segment. Send smaller batches, or raise segment.bytes on the topic.");
        }
        if (store.space().nearlyFull()) {
            throw new Refusal(
                    Errors.KAFKA_STORAGE_ERROR,
                    "The node's disk is nearly full. Free some space, delete topics or lower their retention;"
                            + " writing then resumes by itself.");
        }
    }

    /**
     * Calls back, at once or on another thread, with null when everything below the offset is acknowledged, or with a
     * refusal when this leader will never know. The callback must not block.
     */
    public void whenCommitted(long endOffset, Consumer<@Nullable Refusal> onOutcome) {
        Refusal outcome;
        synchronized (this) {
            outcome = endOffset <= highWatermark ? null : ended;
            if (endOffset > highWatermark && outcome == null) {
                waiters.add(new Waiter(endOffset, nextWaiterOrder++, onOutcome));
                return;
            }
        }
        onOutcome.accept(outcome);
    }

    /**
     * Runs the watcher, on another thread, whenever the high watermark moves or the leadership ends.
     *
     * @return false if one of those has happened since the caller saw the given high watermark
     */
    public synchronized boolean watch(long seenHighWatermark, Runnable watcher) {
        watchers.add(watcher);
        return highWatermark == seenHighWatermark && ended == null;
    }

    public synchronized void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Acknowledged batches that can be had without I/O, or null if {@link #read} is needed. */
    public @Nullable LogSlice readRecent(long offset, int maxBytes, boolean atLeastOneBatch) {
        return log.readRecent(new ReadRange(offset, highWatermark, maxBytes, atLeastOneBatch));
    }

    /** Acknowledged batches from the offset on; see {@link Log#read}. */
    public LogSlice read(long offset, int maxBytes, boolean atLeastOneBatch) throws IOException {
        return log.read(new ReadRange(offset, highWatermark, maxBytes, atLeastOneBatch));
    }

    public Optional<TimestampMatch> firstAtOrAfter(long timestampMs) throws IOException {
        return log.firstAtOrAfter(timestampMs, highWatermark);
    }

    public Optional<TimestampMatch> latestByTimestamp() throws IOException {
        return log.latestByTimestamp(highWatermark);
    }

    public EpochEnd endOfEpoch(int epoch) {
        return EpochEnd.find(epoch, epochStarts(), log.endOffset());
    }

    /** The leader epoch under which the offset was, or will be, written; -1 if that is no longer known. */
    public int epochAt(long offset) {
        int epoch = -1;
        for (EpochStart start : epochStarts()) {
            if (start.startOffset() <= offset) {
                epoch = start.epoch();
            }
        }
        return epoch;
    }

    /** The log's epochs and this one, which may have no batch yet. */
    private List<EpochStart> epochStarts() {
        List<EpochStart> starts = new ArrayList<>(log.epochs().starts());
        if (starts.isEmpty() || starts.get(starts.size() - 1).epoch() < epoch()) {
            starts.add(term);
        }
        return starts;
    }

    /** Drops the records below an offset. The future has the start offset once that is durable. */
    public synchronized CompletableFuture<Long> deleteBefore(long offset) {
        checkServing();
        if (!policy.startMayMove()) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION, "The topic is only compacted. Add delete to its cleanup.policy first.");
        }
        if (offset < 0 || offset > highWatermark) {
            throw new Refusal(Errors.OFFSET_OUT_OF_RANGE, "The offset must be from 0 to " + highWatermark + ".");
        }
        return log.advanceStart(offset).thenApply(durable -> log.startOffset());
    }

    void configure(PartitionPolicy next) {
        policy = next;
        refresh();
    }

    /** Catches up with what the log has done. */
    void refresh() {
        String damage = log.damage();
        String failure = store.failure();
        if (damage != null) {
            end(new Refusal(Errors.KAFKA_STORAGE_ERROR, "The partition has stopped: " + damage));
        } else if (failure != null) {
            end(new Refusal(Errors.KAFKA_STORAGE_ERROR, "The node has stopped writing: " + failure));
        } else {
            advanceHighWatermark();
        }
    }

    private void advanceHighWatermark() {
        List<Waiter> committed = new ArrayList<>();
        List<Runnable> woken;
        synchronized (this) {
            long stored = policy.log().syncAppends() ? log.syncedOffset() : log.writtenOffset();
            if (ended != null || stored <= highWatermark) {
                return;
            }
            highWatermark = stored;
            log.markCommitted(stored);
            while (!waiters.isEmpty() && waiters.element().endOffset() <= stored) {
                committed.add(waiters.remove());
            }
            woken = List.copyOf(watchers);
        }
        committed.forEach(waiter -> waiter.onOutcome().accept(null));
        woken.forEach(Runnable::run);
    }

    /** Once this returns, nothing more is appended under this epoch. */
    void end(Refusal reason) {
        List<Waiter> abandoned = new ArrayList<>();
        List<Runnable> woken;
        synchronized (this) {
            if (ended != null) {
                return;
            }
            ended = reason;
            while (!waiters.isEmpty()) {
                abandoned.add(waiters.remove());
            }
            woken = List.copyOf(watchers);
        }
        abandoned.forEach(waiter -> waiter.onOutcome().accept(reason));
        woken.forEach(Runnable::run);
    }
}
