package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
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
 * One log of a {@link JournaledStore}. Its lock guards its state, also for its {@link LogTail}, {@link LogCleanup},
 * {@link LogHistories} and {@link LogTransactions}, and is never held during I/O. Only the writer's thread adds to the
 * segments or truncates them.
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

    /** Offsets that some sync will make durable, unless the log is truncated first. */
    record SyncPoint(StoredLog log, long offset, long compactedOffset, int truncations) {
        void reach() {
            log.reach(this);
        }
    }

    /** The log at one moment. */
    record View(List<Segment> segments, long startOffset, long writtenOffset, int truncations) {}

    private final Engine engine;
    private final LogState state;
    private final LogTail tail;
    private final LogCleanup cleanup;
    private final LogHistories histories;
    private final LogTransactions transactions;

    private volatile LogSettings settings = KEEP_EVERYTHING;
    private volatile Runnable listener = () -> {};
    private volatile long endOffset;
    private volatile long syncedOffset;

    private int truncationsUnderWay;
    private boolean deleted;

    /**
     * Takes over a state that is all on disk.
     *
     * @param encoded the log as the latest checkpoint has it, or null if it has never been written
     * @param predecessorGone completes when a deleted log of the same id, if there was one, is durably gone
     */
    StoredLog(Engine engine, LogState state, byte @Nullable [] encoded, CompletableFuture<?> predecessorGone) {
        this.engine = engine;
        this.state = state;
        this.endOffset = state.writtenOffset;
        this.syncedOffset = state.writtenOffset;
        this.tail = new LogTail(engine, this, state, encoded, predecessorGone);
        this.cleanup = new LogCleanup(this, state);
        this.histories = new LogHistories(engine, this, state);
        this.transactions = new LogTransactions(engine, this, state);
    }

    LogTail tail() {
        return tail;
    }

    LogCleanup cleanup() {
        return cleanup;
    }

    @Override
    public LogHistories histories() {
        return histories;
    }

    @Override
    public LogTransactions transactions() {
        return transactions;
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
    public synchronized long committedOffset() {
        return state.committedOffset;
    }

    @Override
    public synchronized long compactedOffset() {
        return state.durablyCompactedOffset;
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
    public boolean append(ByteBuf batch) {
        boolean taken = false;
        try {
            taken = enqueue(new QueuedBatch(BatchHeader.of(batch, batch.readerIndex()), batch));
            return taken;
        } finally {
            if (!taken) {
                batch.release();
            }
        }
    }

    private synchronized boolean enqueue(QueuedBatch batch) {
        BatchHeader header = batch.header();
        requireNoTruncation();
        if (header.baseOffset() < endOffset
                || header.endOffset() <= header.baseOffset()
                || header.sizeBytes() != batch.buffer().readableBytes()) {
            throw new IllegalArgumentException("Log " + id() + " ends at " + endOffset + " and cannot take " + header);
        }
        Marker marker = header.control() ? Marker.read(batch.buffer()) : null;
        boolean afterGap = header.baseOffset() > endOffset;
        // The end moves even for a batch that is dropped, so that whoever waits for it is never satisfied.
        endOffset = header.endOffset();
        if (refusal() != null) {
            return false;
        }
        if (afterGap) {
            state.histories.markPartial();
        }
        state.note(header, marker, engine.clock.wallClockMs(), settings.producerExpiryMs());
        tail.add(batch);
        return true;
    }

    @Override
    public synchronized void markCommitted(long highWatermark) {
        long offset = Math.min(highWatermark, endOffset);
        if (offset > state.committedOffset) {
            state.committedOffset = offset;
            state.histories.transactions().settle(offset);
            tail.markChanged();
        }
    }

    @Override
    public synchronized void allowTombstoneRemovalBelow(long offset) {
        state.tombstoneLimitOffset = Math.max(state.tombstoneLimitOffset, offset);
    }

    @Override
    public synchronized CompletableFuture<Void> advanceStart(long startOffset) {
        requireNoTruncation();
        if (refusal() != null || startOffset > endOffset) {
            return reshape(() -> Truncation.skipTo(engine, this, startOffset));
        }
        state.startOffset = Math.max(state.startOffset, startOffset);
        tail.markChanged();
        announceLater();
        List<Segment> retired = cleanup.retireBelow(state.startOffset);
        return tail.predecessorGone().thenCompose(gone -> engine.checkpointer.commit(retired));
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
        // A copy, because a caller that cancelled the original would keep its action from running.
        return truncation
                .get()
                .whenComplete((done, failure) -> {
                    synchronized (this) {
                        truncationsUnderWay--;
                    }
                })
                .copy();
    }

    /** The caller holds the lock. */
    void requireNoTruncation() {
        if (truncationsUnderWay > 0) {
            throw new IllegalStateException("Log " + id() + " is being truncated");
        }
    }

    @Override
    public synchronized @Nullable LogSlice readRecent(ReadRange range) {
        if (range.offset() < state.startOffset || deleted) {
            return null;
        }
        if (range.offset() >= Math.min(range.limitOffset(), state.writtenOffset)) {
            return new EmptySlice(range.offset());
        }
        BatchRun run = state.recent.find(range, engine.clock.monotonicMs());
        if (run == null || run.segment().isRetired()) {
            return null;
        }
        List<AbortedTransaction> aborted =
                range.listsAborted() ? run.segment().aborts().between(range.offset(), run.endOffset()) : List.of();
        OpenFiles.Lease lease = aborted == null ? null : engine.files.leaseIfOpen(run.segment());
        return aborted == null || lease == null ? null : new FileSlice(run, aborted, lease);
    }

    @Override
    public LogSlice read(ReadRange range) throws IOException {
        return reading(() -> LogReader.read(engine.files, this, range));
    }

    @Override
    public synchronized @Nullable Backlog recentBacklog(long offset, long limitOffset) {
        return state.recent.backlog(offset, limitOffset);
    }

    @Override
    public Backlog backlog(long offset, long limitOffset) throws IOException {
        return reading(() -> new BacklogSearch(engine.files, view().segments()).between(offset, limitOffset));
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
            tail.markChanged();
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
        return new View(List.copyOf(state.segments), state.startOffset, state.writtenOffset, state.truncations);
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

    private void reach(SyncPoint point) {
        synchronized (this) {
            boolean moves = point.offset() > syncedOffset || point.compactedOffset() > state.durablyCompactedOffset;
            if (point.truncations() != state.truncations || !moves || engine.health.hasFailed()) {
                return;
            }
            syncedOffset = Math.max(syncedOffset, point.offset());
            state.durablyCompactedOffset = Math.max(state.durablyCompactedOffset, point.compactedOffset());
        }
        announce();
    }

    synchronized boolean hasSettledBeyond(long offset) {
        return state.histories.transactions().settledOffset() > offset;
    }

    synchronized Map<Long, Long> producersShortAfter(long offset) {
        return state.histories.producers().shortAfterTruncation(offset);
    }

    /**
     * Runs on the writer's thread. Returns the segments that have left the log, or null if the plan is out of date.
     */
    synchronized @Nullable List<Segment> truncate(Truncation.Plan plan) {
        if (plan.truncations() != state.truncations || (plan.replay() == null && hasSettledBeyond(plan.endOffset()))) {
            return null;
        }
        List<Segment> retired = plan.applyTo(state);
        endOffset = state.writtenOffset;
        syncedOffset = Math.min(syncedOffset, endOffset);
        tail.markChanged();
        return retired;
    }

    /** Runs on the writer's thread. */
    synchronized List<Segment> retireAll() {
        state.recent.clear();
        return state.retire(0, state.segments.size());
    }

    synchronized void markDeleted() {
        deleted = true;
        tail.dropQueued();
    }

    synchronized boolean isDeleted() {
        return deleted;
    }

    synchronized boolean isBeingTruncated() {
        return truncationsUnderWay > 0;
    }
}
