package dev.headrace.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The writer's side of a log: the batches that wait for it, and what the next checkpoint has to record. The log's lock
 * guards what other threads touch too.
 */
final class LogTail {
    /** Each return to the journal makes the log wait for a checkpoint, so it is in no hurry to leave. */
    static final long JOURNALED_AFTER_TRANSACTION_MS = 60 * 60_000;

    /** The log's share of a checkpoint. It has no sync point if it is the same as in the last one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Cut(byte[] encoded, List<Segment.Flush> flushes, StoredLog.@Nullable SyncPoint syncPoint) {}

    private final Engine engine;
    private final StoredLog log;
    private final LogState state;
    private final CompletableFuture<?> predecessorGone;

    private List<QueuedBatch> queued = new ArrayList<>();
    private boolean enlisted;
    private boolean changed;
    private volatile boolean transactional;
    private long lastTransactionalMs;

    /** These belong to the writer's thread. */
    private long bypassCoveredBy;

    private byte @Nullable [] encoded;

    LogTail(
            Engine engine,
            StoredLog log,
            LogState state,
            byte @Nullable [] encoded,
            CompletableFuture<?> predecessorGone) {
        this.engine = engine;
        this.log = log;
        this.state = state;
        this.encoded = encoded;
        this.predecessorGone = predecessorGone;
    }

    /** The caller holds the log's lock. */
    void add(QueuedBatch batch) {
        if (batch.header().isTransactional()) {
            noteTransaction();
        }
        queued.add(batch);
        engine.space.appended(batch.header().sizeBytes());
        markChanged();
        if (!enlisted) {
            enlisted = true;
            engine.writer.enlist(log);
        }
    }

    private void noteTransaction() {
        lastTransactionalMs = engine.clock.monotonicMs();
        if (!syncsAppends()) {
            // The writer may already have decided that this turn's batches bypass the journal.
            engine.checkpointer.start();
        }
        transactional = true;
    }

    /** Whether appends go through the journal. Transactions wait for their syncs whatever the log's settings. */
    boolean syncsAppends() {
        return transactional || log.settings().syncAppends();
    }

    /** Lets a log that has had no transaction for long bypass the journal again. The caller holds the log's lock. */
    void forgetTransactions(long monotonicMs) {
        if (monotonicMs - lastTransactionalMs >= JOURNALED_AFTER_TRANSACTION_MS
                && log.syncedOffset() == log.endOffset()) {
            transactional = false;
        }
    }

    /** Has the next checkpoint record the log anew. The caller holds the log's lock. */
    void markChanged() {
        if (!changed) {
            changed = true;
            engine.checkpointer.noteChange();
        }
    }

    void dropQueued() {
        List<QueuedBatch> dropped = takeQueued();
        dropped.forEach(batch -> engine.space.dropped(batch.header().sizeBytes()));
        QueuedBatch.releaseAll(dropped);
    }

    CompletableFuture<?> predecessorGone() {
        return predecessorGone;
    }

    /** Until a deleted log of the same id is durably gone, recovery could take this one's segments for its own. */
    boolean awaitsPredecessor() {
        return !predecessorGone.isDone() || predecessorGone.isCompletedExceptionally();
    }

    /** The number of the checkpoint that syncs the last batch that bypassed the journal. */
    long bypassCoveredBy() {
        return bypassCoveredBy;
    }

    void bypassedJournal(long coveringCheckpoint) {
        bypassCoveredBy = coveringCheckpoint;
    }

    /** Says that the writer has taken the log off its list. */
    void delist() {
        synchronized (log) {
            enlisted = false;
        }
    }

    List<QueuedBatch> takeQueued() {
        synchronized (log) {
            List<QueuedBatch> taken = queued;
            queued = new ArrayList<>();
            return taken;
        }
    }

    @Nullable
    Segment activeSegment() {
        synchronized (log) {
            return state.active();
        }
    }

    /** Makes readable the batches that have been written to the end of a segment. */
    StoredLog.SyncPoint wrote(Segment segment, boolean fresh, List<QueuedBatch> batches, long nowMs) {
        long monotonicMs = engine.clock.monotonicMs();
        synchronized (log) {
            if (fresh) {
                state.addSegment(segment);
            }
            for (QueuedBatch batch : batches) {
                state.recent.add(segment, batch.header(), monotonicMs);
                segment.extend(batch.header(), nowMs);
            }
            state.writtenOffset = segment.end().offset();
            state.listAborted();
            return syncPoint(0);
        }
    }

    /** Writes what is queued, so that segments and histories agree. Null if a checkpoint has nothing to say of it. */
    @Nullable
    Cut cut() throws IOException {
        List<QueuedBatch> batches;
        byte[] histories;
        synchronized (log) {
            if (log.isDeleted() || awaitsPredecessor()) {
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
        engine.writer.write(log, batches);
        if (!batches.isEmpty()) {
            log.announce();
        }
        synchronized (log) {
            encoded = state.encode(histories);
            return new Cut(encoded, state.pendingFlushes(), syncPoint(state.compactedOffset));
        }
    }

    private StoredLog.SyncPoint syncPoint(long compactedOffset) {
        return new StoredLog.SyncPoint(log, state.writtenOffset, compactedOffset, state.truncations);
    }
}
