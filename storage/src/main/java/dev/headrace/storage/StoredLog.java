package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One log of a {@link JournaledStore}. Its lock guards its state and is never held during I/O. Only the writer's
 * thread adds to the segments or truncates them.
 */
final class StoredLog implements Log {
    private static final Logger LOG = LoggerFactory.getLogger(StoredLog.class);

    /** Until its owner says how a log is kept, nothing in it expires. */
    private static final LogSettings KEEP_EVERYTHING = new LogSettings(
            true,
            new LogSettings.Rolling(1 << 30, Long.MAX_VALUE, 4096),
            LogSettings.Retention.FOREVER,
            LogSettings.Compaction.OFF,
            Long.MAX_VALUE);

    /** An offset that some sync will make durable, unless the log is truncated first. */
    record SyncPoint(StoredLog log, long offset, int truncations) {
        void reach() {
            log.reach(this);
        }
    }

    /** The log's share of a checkpoint. It has no sync point if it is the same as in the last one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Cut(
            byte[] encoded,
            List<Segment.Flush> flushes,
            @Nullable SyncPoint syncPoint) {}

    /** The log at one moment. */
    record View(List<Segment> segments, long startOffset, long writtenOffset, int truncations) {}

    private final Engine engine;
    private final LogState state;
    private final RecentBatches recent = new RecentBatches();

    /** Until a deleted log of the same id is durably gone, recovery could take this one's segments for its own. */
    private final CompletableFuture<?> predecessorGone;

    private volatile LogSettings settings = KEEP_EVERYTHING;
    private volatile Runnable listener = () -> {};
    private volatile long endOffset;
    private volatile long syncedOffset;

    private List<QueuedBatch> queued = new ArrayList<>();
    private long committedOffset;
    private int truncations;
    private int truncationsUnderWay;
    private boolean enlisted;
    private boolean deleted;
    private boolean changed;

    /** These belong to the writer's thread. */
    private long bypassCoveredBy;

    private byte @Nullable [] encoded;

    /** A log that has never been written. */
    StoredLog(Engine engine, PartitionId id, CompletableFuture<?> predecessorGone) {
        this.engine = engine;
        this.state = new LogState(id);
        this.predecessorGone = predecessorGone;
    }

    /** A log as the latest checkpoint has it. */
    StoredLog(Engine engine, LogState state, byte[] encoded) {
        this.engine = engine;
        this.state = state;
        this.predecessorGone = CompletableFuture.completedFuture(null);
        this.encoded = encoded;
        this.endOffset = state.writtenOffset;
        this.syncedOffset = state.writtenOffset;
    }

    @Override
    public synchronized long startOffset() {
        return state.startOffset;
    }

    @Override
    public long endOffset() {
        return endOffset;
    }

    @Override
    public synchronized long writtenOffset() {
        return state.writtenOffset;
    }

    @Override
    public long syncedOffset() {
        return syncedOffset;
    }

    @Override
    public synchronized long sizeBytes() {
        return state.sizeBytes();
    }

    @Override
    public synchronized @Nullable String damage() {
        return state.damage == null ? null : state.damage.description();
    }

    @Override
    public void onChange(Runnable listener) {
        this.listener = listener;
    }

    @Override
    public void append(ByteBuf batch) {
        boolean taken = false;
        try {
            taken = enqueue(new QueuedBatch(BatchHeader.of(batch, batch.readerIndex()), batch));
        } finally {
            if (!taken) {
                batch.release();
            }
        }
    }

    private synchronized boolean enqueue(QueuedBatch batch) {
        BatchHeader header = batch.header();
        if (truncationsUnderWay > 0) {
            throw new IllegalStateException("Log " + id() + " is being truncated");
        }
        if (header.baseOffset() < endOffset
                || header.endOffset() <= header.baseOffset()
                || header.sizeBytes() != batch.buffer().readableBytes()) {
            throw new IllegalArgumentException("Log " + id() + " ends at " + endOffset + " and cannot take " + header);
        }
        // The end moves even for a batch that is dropped, so that whoever waits for it is never satisfied.
        endOffset = header.endOffset();
        if (refusal() != null) {
            return false;
        }
        state.histories.add(header, engine.clock.wallClockMs(), settings.producerExpiryMs());
        queued.add(batch);
        engine.space.appended(header.sizeBytes());
        markChanged();
        if (!enlisted) {
            enlisted = true;
            engine.writer.enlist(this);
        }
        return true;
    }

    @Override
    public synchronized void markCommitted(long highWatermark) {
        committedOffset = Math.max(committedOffset, Math.min(highWatermark, endOffset));
    }

    @Override
    public synchronized CompletableFuture<Void> advanceStart(long startOffset) {
        if (truncationsUnderWay > 0) {
            throw new IllegalStateException("Log " + id() + " is being truncated");
        }
        if (refusal() != null || startOffset > endOffset) {
            return reshape(() -> Truncation.skipTo(engine, this, startOffset));
        }
        state.startOffset = Math.max(state.startOffset, startOffset);
        markChanged();
        announceLater();
        List<Segment> retired = retireBelow(state.startOffset);
        return predecessorGone.thenCompose(gone -> engine.checkpointer.commit(retired));
    }

    @Override
    public synchronized CompletableFuture<Void> truncateTo(long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("Log " + id() + " cannot be truncated to " + offset);
        }
        if (offset >= endOffset && truncationsUnderWay == 0 && refusal() == null) {
            return CompletableFuture.completedFuture(null);
        }
        return reshape(() -> Truncation.cutAt(engine, this, offset));
    }

    private CompletableFuture<Void> reshape(Supplier<CompletableFuture<Void>> truncation) {
        String refusal = refusal();
        if (refusal != null) {
            return CompletableFuture.failedFuture(new KafkaStorageException(refusal));
        }
        truncationsUnderWay++;
        return truncation.get().whenComplete((done, failure) -> {
            synchronized (this) {
                truncationsUnderWay--;
            }
        });
    }

    @Override
    public synchronized @Nullable ProducerHistory producer(long producerId) {
        return state.histories.producers().history(producerId, engine.clock.wallClockMs(), settings.producerExpiryMs());
    }

    @Override
    public synchronized EpochHistory epochs() {
        return state.histories.epochs();
    }

    @Override
    public synchronized @Nullable LogSlice readRecent(ReadRange range) {
        if (range.offset() < state.startOffset || deleted) {
            return null;
        }
        if (range.offset() >= Math.min(range.limitOffset(), state.writtenOffset)) {
            return new EmptySlice(range.offset());
        }
        BatchRun run = recent.find(range, engine.clock.monotonicMs());
        OpenFiles.Lease lease =
                run == null || run.segment().isRetired() ? null : engine.files.leaseIfOpen(run.segment());
        return run == null || lease == null ? null : new FileSlice(run, lease);
    }

    @Override
    public LogSlice read(ReadRange range) throws IOException {
        return reading(() -> LogReader.read(engine.files, this, range));
    }

    @Override
    public Optional<TimestampMatch> firstAtOrAfter(long timestampMs, long limitOffset) throws IOException {
        return reading(() -> new TimeSearch(engine.files, view(), limitOffset).firstAtOrAfter(timestampMs));
    }

    @Override
    public Optional<TimestampMatch> latestByTimestamp(long limitOffset) throws IOException {
        return reading(() -> new TimeSearch(engine.files, view(), limitOffset).latest());
    }

    /** Something that reads segments. */
    interface Read<T> {
        T run() throws IOException;
    }

    /** Starts over when a segment is removed under the read, and stops the log when one is corrupt. */
    <T> T reading(Read<T> read) throws IOException {
        while (true) {
            try {
                return read.run();
            } catch (CorruptSegmentException e) {
                if (!e.segment().isRetired()) {
                    markDamaged(e.damage());
                    throw e;
                }
            }
        }
    }

    void markDamaged(Damage damage) {
        synchronized (this) {
            if (state.damage != null) {
                return;
            }
            state.damage = damage;
            markChanged();
        }
        LOG.error("Log {} is damaged and has stopped: {}", id(), damage.description());
        engine.checkpointer.start();
        announceLater();
    }

    PartitionId id() {
        return state.id;
    }

    LogSettings settings() {
        return settings;
    }

    synchronized void configure(LogSettings newSettings) {
        if (newSettings.syncAppends() && !settings.syncAppends() && syncedOffset < endOffset) {
            engine.checkpointer.start();
        }
        settings = newSettings;
    }

    /** Why the log cannot be changed, or null if it can. */
    synchronized @Nullable String refusal() {
        if (deleted) {
            return "Log " + id() + " has been deleted";
        }
        return state.damage != null ? state.damage.description() : engine.refusal();
    }

    synchronized View view() {
        return new View(List.copyOf(state.segments), state.startOffset, state.writtenOffset, truncations);
    }

    /** The first segment that ends after the offset, or null. */
    synchronized @Nullable Segment segmentAt(long offset) {
        if (offset < state.startOffset) {
            throw new OffsetOutOfRangeException("Offset " + offset + " is below the log's start, " + state.startOffset);
        }
        int index = state.segmentsBelow(offset);
        return index < state.segments.size() ? state.segments.get(index) : null;
    }

    void announce() {
        try {
            listener.run();
        } catch (RuntimeException e) {
            LOG.error("The listener of log {} failed", id(), e);
        }
    }

    private void announceLater() {
        engine.threads.writer().execute(this::announce);
    }

    private void markChanged() {
        if (!changed) {
            changed = true;
            engine.checkpointer.noteChange();
        }
    }

    private void reach(SyncPoint point) {
        synchronized (this) {
            if (point.truncations() != truncations || point.offset() <= syncedOffset || engine.health.hasFailed()) {
                return;
            }
            syncedOffset = point.offset();
        }
        announce();
    }

    // What follows, up to the next such comment, runs on the writer's thread.

    boolean awaitsPredecessor() {
        return !predecessorGone.isDone() || predecessorGone.isCompletedExceptionally();
    }

    /** Unlike its neighbours, this may be called on any thread. */
    void afterPredecessor(Runnable action) {
        Engine.whenDone(predecessorGone, action);
    }

    /** The number of the checkpoint that syncs the last batch that bypassed the journal. */
    long bypassCoveredBy() {
        return bypassCoveredBy;
    }

    void bypassedJournal(long coveringCheckpoint) {
        bypassCoveredBy = coveringCheckpoint;
    }

    synchronized void delist() {
        enlisted = false;
    }

    synchronized List<QueuedBatch> takeQueued() {
        List<QueuedBatch> taken = queued;
        queued = new ArrayList<>();
        return taken;
    }

    synchronized @Nullable Segment activeSegment() {
        return state.active();
    }

    synchronized SyncPoint wrote(Segment segment, boolean fresh, List<QueuedBatch> batches, long nowMs) {
        if (fresh) {
            state.addSegment(segment);
        }
        long monotonicMs = engine.clock.monotonicMs();
        for (QueuedBatch batch : batches) {
            recent.add(segment, batch.header(), monotonicMs);
            segment.extend(batch.header(), nowMs);
        }
        state.writtenOffset = segment.end().offset();
        return new SyncPoint(this, state.writtenOffset, truncations);
    }

    /** Writes what is queued, so that segments and histories agree. Null if a checkpoint has nothing to say of it. */
    @Nullable
    Cut cut() throws IOException {
        List<QueuedBatch> batches;
        byte[] histories;
        synchronized (this) {
            if (deleted || awaitsPredecessor()) {
                engine.checkpointer.noteChange();
                return null;
            }
            if (!changed) {
                return encoded == null ? null : new Cut(encoded, List.of(), null);
            }
            changed = false;
            batches = takeQueued();
            histories = state.histories.encode();
        }
        engine.writer.write(this, batches);
        if (!batches.isEmpty()) {
            announce();
        }
        synchronized (this) {
            encoded = state.encode(histories);
            return new Cut(encoded, state.pendingFlushes(), new SyncPoint(this, state.writtenOffset, truncations));
        }
    }

    synchronized Map<Long, Long> producersShortAfter(long offset) {
        return state.histories.producers().shortAfterTruncation(offset);
    }

    /** Returns the segments that have left the log, or null if it has been truncated since the plan was made. */
    synchronized @Nullable List<Segment> truncate(Truncation.Plan plan) {
        if (plan.truncations() != truncations) {
            return null;
        }
        List<Segment> retired = plan.applyTo(state);
        truncations++;
        endOffset = state.writtenOffset;
        syncedOffset = Math.min(syncedOffset, endOffset);
        committedOffset = Math.min(committedOffset, endOffset);
        recent.clear();
        markChanged();
        return retired;
    }

    synchronized List<Segment> retireAll() {
        recent.clear();
        return state.retire(0, state.segments.size());
    }

    // What follows runs on any thread.

    synchronized void markDeleted() {
        deleted = true;
        dropQueued();
    }

    synchronized void dropQueued() {
        List<QueuedBatch> dropped = takeQueued();
        dropped.forEach(batch -> engine.space.dropped(batch.header().sizeBytes()));
        QueuedBatch.releaseAll(dropped);
    }

    /** The writer may be using the active segment unless all that was appended has been written. */
    private boolean isWriterIdle() {
        return endOffset == state.writtenOffset;
    }

    private List<Segment> retireBelow(long offset) {
        int count = state.segmentsBelow(offset);
        boolean activeInUse = count == state.segments.size() && state.active() != null && !isWriterIdle();
        return state.retire(0, activeInUse ? count - 1 : count);
    }

    private boolean mayClean() {
        return truncationsUnderWay == 0 && refusal() == null;
    }

    /** Forgets silent producers, and returns the segments that retention takes out of the log. */
    synchronized List<Segment> expire(long nowMs) {
        recent.dropIfIdle(engine.clock.monotonicMs());
        if (!mayClean()) {
            return List.of();
        }
        if (state.histories.producers().expire(nowMs, settings.producerExpiryMs())) {
            markChanged();
        }
        List<Segment> retired =
                retireBelow(CleanupPolicy.retainFrom(state, settings.retention(), committedOffset, nowMs));
        if (!retired.isEmpty()) {
            state.startOffset = Math.max(
                    state.startOffset, retired.get(retired.size() - 1).end().offset());
            markChanged();
        }
        return retired;
    }

    /** Null unless the log is due for compaction. */
    synchronized CleanupPolicy.@Nullable CompactionPlan planCompaction(long nowMs) {
        if (!settings.compaction().enabled() || !mayClean()) {
            return null;
        }
        Segment active = state.active();
        if (active != null && isWriterIdle() && SegmentWriter.isOld(active, settings, nowMs)) {
            active.seal();
            markChanged();
        }
        return CleanupPolicy.planCompaction(state, settings, committedOffset, truncations, nowMs);
    }

    synchronized boolean isStillValid(CleanupPolicy.CompactionPlan plan) {
        return mayClean()
                && plan.truncations() == truncations
                && settings.compaction().enabled();
    }

    /** Puts a compacted segment in the place of those that it was made from, unless the log has moved on. */
    synchronized boolean replace(CleanupPolicy.CompactionPlan plan, List<Segment> inputs, Segment output) {
        int first = state.segments.indexOf(inputs.get(0));
        if (first < 0 || !isStillValid(plan)) {
            return false;
        }
        state.retire(first, first + inputs.size());
        state.segments.add(first, output);
        markChanged();
        return true;
    }

    synchronized void compacted(CleanupPolicy.CompactionPlan plan, long offset, long tombstonesDueMs) {
        if (isStillValid(plan)) {
            state.compactedOffset = Math.max(state.compactedOffset, offset);
            state.tombstonesDueMs = tombstonesDueMs;
            markChanged();
        }
    }
}
