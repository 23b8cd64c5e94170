package dev.headrace.replication;

import static java.util.Objects.requireNonNull;

import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.Batch;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.wire.Note;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.LogStore;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import dev.headrace.storage.ProducerSummary;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TimestampMatch;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * This node's leadership of one partition, for one leader epoch. Everything that waits on it ends with it.
 *
 * <p>Any thread may call it. Its monitor orders appends and is held for no I/O and no callback, so an event loop appends
 * without a hand-over to another thread. Only the methods that throw {@link IOException} block.
 */
public final class PartitionLeader {
    /** The log's histories, or null if they were not asked for, at one end offset. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Cut(long endOffset, byte @Nullable [] histories) {}

    private final PartitionId id;
    private final EpochStart term;
    private final Log log;
    private final LogStore store;
    private final Watermarks marks;
    private @Nullable Consumer<ByteBuf> followers;
    private boolean appendsHeld;
    private volatile PartitionPolicy policy;

    /** By node, the offset from which a follower serves consumers. The replication loop replaces it. */
    private volatile Map<Integer, Long> offers = Map.of();

    PartitionLeader(PartitionId id, PartitionState state, Log log, LogStore store, PartitionPolicy policy) {
        this.id = id;
        this.term = new EpochStart(state.leaderEpoch(), log.endOffset());
        this.log = log;
        this.store = store;
        this.policy = policy;
        this.marks = new Watermarks(log, policy.log().syncAppends(), Replicated.initially(state));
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
        return marks.highWatermark();
    }

    /**
     * Whether the high watermark is at least any that an earlier leader reported. A new leader does not know that until
     * its whole log is acknowledged, and until then must not say where the partition ends (KIP-207).
     */
    public boolean knowsEnd() {
        return highWatermark() >= term.startOffset();
    }

    /** Every transaction that begins below it has its marker below the high watermark. It never goes back. */
    public long lastStableOffset() {
        return log.transactions().stableOffset(highWatermark());
    }

    public long endOffset() {
        return log.endOffset();
    }

    /** Throws the reason if this leadership has ended, or its log can no longer be trusted. */
    public void checkServing() {
        Refusal reason = marks.ended();
        if (reason != null) {
            throw reason;
        }
    }

    /** Appends a batch that the broker built itself. See {@link #append(ByteBuf, Acks, boolean)}. */
    public Placement append(ByteBuf batch) {
        return append(batch, Acks.ALL_IN_SYNC, false);
    }

    /** Appends a batch that begins no transaction. */
    public Placement append(ByteBuf batch, Acks acks, boolean earlierBatchMissing) {
        return append(batch, acks, earlierBatchMissing, null);
    }

    /**
     * Gives a valid batch its offsets and queues it for the disk, unless it is a retry. Call {@link Replicas#submit}
     * soon after. The buffer is released whatever happens.
     *
     * @param earlierBatchMissing whether the producer still has to repeat a batch that comes before this one
     * @param guard taken before the coordinator confirmed that the partition is in the batch's transaction
     * @throws Unenrolled if the coordinator has to be asked, or asked again
     * @throws Refusal if nothing was appended
     */
    public synchronized Placement append(ByteBuf batch, Acks acks, boolean earlierBatchMissing, @Nullable Guard guard) {
        int at = batch.readerIndex();
        try {
            checkServing();
            Fencing.checkEpoch(batch, log);
            StoredBatch original =
                    Batch.producerId(batch, at) < 0 ? null : Sequencing.judge(batch, log, earlierBatchMissing);
            if (original != null) {
                return new Placement(original.baseOffset(), original.endOffset(), original.timestampMs(), true);
            }
            Fencing.checkTransaction(batch, log, guard != null && guard.leaderEpoch() == epoch() ? guard : null);
            if (appendsHeld) {
                throw new Refusal(
                        Errors.NOT_LEADER_OR_FOLLOWER, "The partition is moving to another leader. Try again.");
            }
            if (acks != Acks.LEADER && !marks.meetsMinimum()) {
                throw new Refusal(
                        Errors.NOT_ENOUGH_REPLICAS,
                        "Fewer replicas are in sync than min.insync.replicas. Bring the missing nodes back.");
            }
            if (!Batch.isControl(batch, at)) {
                checkRoom(batch.readableBytes());
                Sequencing.checkRoom(batch, log);
            }
            long baseOffset = log.endOffset();
            Batch.place(batch, at, baseOffset, epoch());
            var placement = new Placement(baseOffset, Batch.endOffset(batch, at), Batch.maxTimestamp(batch, at), false);
            // The log comes first: it forgets a batch that it drops, so followers would get each retry too.
            if (!log.append(batch.retain())) {
                throw new Refusal(
                        Errors.KAFKA_STORAGE_ERROR,
                        "The partition's log has stopped on this node. Refresh the metadata and try again.");
            }
            if (followers != null) {
                followers.accept(batch.retainedSlice());
            }
            return placement;
        } finally {
            batch.release();
        }
    }

    /** Whether a transactional batch would begin a transaction here, for which it needs its coordinator's word. */
    public boolean needsEnrolment(long producerId, short producerEpoch) {
        return Fencing.needsEnrolment(log.transactions().of(producerId), producerEpoch);
    }

    /** The offset of the latest marker that may have aborted a transaction of this epoch of the producer, or -1. */
    public long lastAbortOffset(long producerId, short producerEpoch) {
        var marker = log.transactions().of(producerId).lastMarker();
        return marker != null && marker.epoch() == producerEpoch ? marker.abortOffset() : -1;
    }

    /** Take it before asking the coordinator, and append with it. */
    public Guard guard() {
        return new Guard(epoch(), log.endOffset());
    }

    /**
     * Ends a producer's transaction, if it has one here, and fences its earlier epochs and coordinators. It takes no heed
     * of a nearly full disk. Call {@link Replicas#submit} soon after. The future completes, on any thread, once the marker
     * is synced on every in-sync replica, or fails with a refusal.
     *
     * @throws Refusal if nothing was appended
     */
    public CompletableFuture<Void> appendMarker(Marker marker, long nowMs) {
        return whenSynced(place(marker, nowMs));
    }

    private synchronized long place(Marker marker, long nowMs) {
        checkServing();
        return Fencing.isToBeWritten(marker, log)
                ? append(marker.toBatch(nowMs), Acks.ALL_SYNCED, false).endOffset()
                : requireNonNull(log.transactions().of(marker.producerId()).lastMarker())
                                .offset()
                        + 1;
    }

    /** Aborts a transaction that its coordinator has lost track of. Otherwise it is like {@link #appendMarker}. */
    public CompletableFuture<Void> abortHung(long producerId, short producerEpoch, int coordinatorEpoch, long nowMs) {
        long endOffset;
        synchronized (this) {
            checkServing();
            endOffset = place(Fencing.abortOfHung(producerId, producerEpoch, coordinatorEpoch, log), nowMs);
        }
        return whenSynced(endOffset);
    }

    private CompletableFuture<Void> whenSynced(long endOffset) {
        var done = new CompletableFuture<Void>();
        marks.await(Acks.ALL_SYNCED, endOffset, refusal -> {
            if (refusal == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(refusal);
            }
        });
        return done;
    }

    /** The idempotent and transactional producers that the partition knows. */
    public List<ProducerSummary> producers() {
        return log.transactions().producers();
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
        whenAcknowledged(Acks.ALL_IN_SYNC, endOffset, onOutcome);
    }

    /** Like {@link #whenCommitted}, for a producer that may be content with the leader's copy. */
    public void whenAcknowledged(Acks acks, long endOffset, Consumer<@Nullable Refusal> onOutcome) {
        marks.await(acks, endOffset, onOutcome);
    }

    /**
     * Runs the watcher, on another thread, whenever the high watermark moves or the leadership ends.
     *
     * @return false if one of those has happened since the caller saw the given high watermark
     */
    public boolean watch(long seenHighWatermark, Runnable watcher) {
        return marks.watch(seenHighWatermark, watcher);
    }

    public void unwatch(Runnable watcher) {
        marks.unwatch(watcher);
    }

    /** Acknowledged batches from the offset on; see {@link Log#read}. */
    public LogSlice read(long offset, int maxBytes, boolean atLeastOneBatch) throws IOException {
        return read(new ReadRange(offset, Long.MAX_VALUE, maxBytes, atLeastOneBatch));
    }

    LogSlice read(ReadRange range) throws IOException {
        LogSlice slice = log.read(range.below(highWatermark()));
        return slice.sizeBytes() > 0 ? slice : ifStillServing(slice);
    }

    public Optional<TimestampMatch> firstAtOrAfter(long timestampMs) throws IOException {
        return ifStillServing(log.firstAtOrAfter(timestampMs, highWatermark()));
    }

    public Optional<TimestampMatch> latestByTimestamp() throws IOException {
        return ifStillServing(log.latestByTimestamp(highWatermark()));
    }

    /** Once the leadership has ended the log may be deleted or cut back, and a search then misses what was there. */
    private <T> T ifStillServing(T found) {
        checkServing();
        return found;
    }

    public EpochEnd endOfEpoch(int epoch) {
        return EpochEnd.find(epoch, epochStarts(), log.endOffset());
    }

    /** The leader epoch under which the offset was, or will be, written; -1 if that is no longer known. */
    public int epochAt(long offset) {
        return EpochEnd.epochAt(offset, epochStarts());
    }

    /** The log's epochs and this one, which may have no batch yet. */
    List<EpochStart> epochStarts() {
        List<EpochStart> starts = new ArrayList<>(log.histories().epochs().starts());
        if (starts.isEmpty() || starts.get(starts.size() - 1).epoch() < epoch()) {
            starts.add(term);
        }
        return starts;
    }

    /** Drops the records below an offset. The future has the start offset once that is durable on the in-sync set. */
    public synchronized CompletableFuture<Long> deleteBefore(long offset) {
        checkServing();
        if (!policy.startMayMove()) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION, "The topic is only compacted. Add delete to its cleanup.policy first.");
        }
        if (!marks.meetsMinimum() || !knowsEnd()) {
            throw new Refusal(
                    Errors.LEADER_NOT_AVAILABLE, "The leader has yet to hear from enough replicas. Try again.");
        }
        if (offset < 0 || offset > highWatermark()) {
            throw new Refusal(Errors.OFFSET_OUT_OF_RANGE, "The offset must be from 0 to " + highWatermark() + ".");
        }
        return log.advanceStart(offset).thenCompose(durable -> followersStartAt(offset));
    }

    private CompletableFuture<Long> followersStartAt(long offset) {
        var done = new CompletableFuture<Long>();
        marks.awaitStart(offset, refusal -> {
            if (refusal == null) {
                done.complete(log.startOffset());
            } else {
                done.completeExceptionally(refusal);
            }
        });
        return done;
    }

    Log log() {
        return log;
    }

    long epochStartOffset() {
        return term.startOffset();
    }

    /** From now on each batch is also handed to the consumer, in order and under the monitor. It releases them. */
    synchronized void pushTo(@Nullable Consumer<ByteBuf> consumer) {
        followers = consumer;
    }

    /** While they are held, appends are refused, so the log's end stands still. */
    synchronized void holdAppends(boolean held) {
        appendsHeld = held;
    }

    /** The point from which every batch will have been handed to the consumer of {@link #pushTo}. */
    synchronized Cut cut(boolean withHistories) {
        return new Cut(log.endOffset(), withHistories ? log.histories().encode() : null);
    }

    /** Whether that follower has said, on a stream that is still open, that it serves consumers at the offset. */
    public boolean isOfferedBy(int nodeId, long offset) {
        return offset >= offers.getOrDefault(nodeId, Note.Offer.NOTHING);
    }

    void offered(int nodeId, long startOffset) {
        if (startOffset != offers.getOrDefault(nodeId, Note.Offer.NOTHING)) {
            Map<Integer, Long> next = new HashMap<>(offers);
            next.put(nodeId, startOffset);
            offers = Map.copyOf(next);
        }
    }

    /** See {@link Watermarks#progressOf}. */
    long progressOf(long storedOffset, long syncedOffset) {
        return marks.progressOf(storedOffset, syncedOffset);
    }

    /** See {@link Watermarks#promisedSyncedOffset}. */
    long promisedSyncedOffset() {
        return marks.promisedSyncedOffset();
    }

    void followersAt(Replicated followersProgress) {
        marks.followersAt(followersProgress);
    }

    void configure(PartitionPolicy next) {
        marks.setSyncs(next.log().syncAppends());
        policy = next;
        refresh();
    }

    /** Catches up with what the log has done. */
    void refresh() {
        String damage = log.damage();
        String failure = store.failure();
        if (damage != null) {
            stopServing("The partition has stopped: " + damage);
        } else if (failure != null) {
            stopServing("The node has stopped writing: " + failure);
        } else {
            marks.advance();
        }
    }

    boolean hasEnded() {
        return marks.ended() != null;
    }

    private void stopServing(String why) {
        end(new Refusal(Errors.KAFKA_STORAGE_ERROR, why)).forEach(Runnable::run);
    }

    /** Once this returns, nothing more is appended under this epoch. The caller runs the callbacks that it gets. */
    synchronized List<Runnable> end(Refusal reason) {
        return marks.end(reason);
    }
}
