package dev.headrace.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The transactions of one log, queued batches included. Any thread may ask, and no public method does I/O. */
public final class LogTransactions {
    private static final Logger LOG = LoggerFactory.getLogger(LogTransactions.class);

    private final Engine engine;
    private final StoredLog log;
    private final LogState state;

    LogTransactions(Engine engine, StoredLog log, LogState state) {
        this.engine = engine;
        this.log = log;
        this.state = state;
    }

    /**
     * The last stable offset: every transaction that begins below it has its marker below the high watermark, which it
     * never passes. A transaction whose first batches have been deleted holds it at the log's start.
     */
    public long stableOffset(long highWatermark) {
        synchronized (log) {
            return Math.min(highWatermark, Math.max(state.startOffset, state.stableOffset(highWatermark)));
        }
    }

    public Standing of(long producerId) {
        synchronized (log) {
            return state.histories.transactions().of(producerId);
        }
    }

    /** How many transactions have no marker. */
    public int openCount() {
        synchronized (log) {
            return state.histories.transactions().openCount();
        }
    }

    /** Every idempotent or transactional producer that the log knows, by id. */
    public List<ProducerSummary> producers() {
        synchronized (log) {
            Set<Long> ids = state.histories.transactions().producerIds();
            ids.addAll(state.histories.producers().ids());
            var summaries = new ArrayList<ProducerSummary>();
            for (long id : ids) {
                ProducerHistory history = log.histories().producer(id);
                Standing standing = of(id);
                Standing.LastMarker marker = standing.lastMarker();
                short epoch = (short) Math.max(standing.epoch(), history == null ? -1 : history.epoch());
                if (history == null && standing.equals(Standing.NONE)) {
                    continue;
                }
                long timestampMs = marker == null ? -1 : marker.timestampMs();
                if (history != null && (marker == null || history.last().baseOffset() > marker.offset())) {
                    timestampMs = history.last().timestampMs();
                }
                summaries.add(new ProducerSummary(
                        id,
                        epoch,
                        history != null && history.epoch() == epoch
                                ? history.last().lastSequence()
                                : -1,
                        timestampMs,
                        marker == null ? -1 : marker.coordinatorEpoch(),
                        standing.open() == null ? -1 : standing.open().firstOffset()));
            }
            return summaries;
        }
    }

    /** Those of the segment that reach into the offsets. A file of them that is missing or damaged is rebuilt. */
    List<AbortedTransaction> abortedIn(Segment segment, long fromOffset, long toOffset) throws IOException {
        while (true) {
            List<AbortedTransaction> inMemory = segment.aborts().between(fromOffset, toOffset);
            if (inMemory != null) {
                return inMemory;
            }
            SegmentAborts.Filed filed = segment.aborts().filed();
            List<AbortedTransaction> all = filed == null ? null : engine.files.readAborts(segment, filed);
            if (all != null) {
                return SegmentAborts.select(all, fromOffset, toOffset);
            }
            if (filed != null) {
                rebuild(segment);
            }
        }
    }

    private void rebuild(Segment segment) throws IOException {
        StoredLog.View view = log.view();
        int index = view.segments().indexOf(segment);
        if (index < 0) {
            throw new CorruptSegmentException(segment, segment.start(), "the segment has left its log");
        }
        List<AbortedTransaction> found = TransactionReplay.abortedInFirst(
                engine, view.segments().subList(index, view.segments().size()));
        synchronized (log) {
            if (view.truncations() == state.truncations && !segment.isRetired()) {
                segment.aborts().replaceWith(found);
                log.tail().markChanged();
            }
        }
        LOG.info("Rebuilt the list of aborted transactions of {}", segment.path());
    }

    /** Moves to files the long lists that can no longer grow. Runs on the cleaner's thread. */
    void fileAborts() throws IOException {
        List<Segment> due;
        int truncations;
        synchronized (log) {
            if (log.isBeingTruncated() || log.refusal() != null) {
                return;
            }
            long stableOffset = state.stableOffset(state.committedOffset);
            truncations = state.truncations;
            due = state.segments.stream()
                    .filter(segment -> segment.aborts().isWorthFiling(state.committedOffset))
                    .filter(segment -> segment.isSealed() && segment.end().offset() <= stableOffset)
                    .toList();
        }
        for (Segment segment : due) {
            SegmentAborts.Filed filed = engine.files.writeAborts(
                    segment, requireNonNull(segment.aborts().between(0, Long.MAX_VALUE)));
            synchronized (log) {
                if (truncations == state.truncations && !segment.isRetired()) {
                    segment.aborts().movedTo(filed);
                    log.tail().markChanged();
                }
            }
            if (segment.isRetired()) {
                // Its other files may have been deleted before this one was made.
                engine.files.deleteAborts(segment);
            }
        }
    }
}
