package dev.headrace.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changes that retention and compaction make to a log, each under the log's lock and without I/O. */
final class LogCleanup {
    private final StoredLog log;
    private final LogState state;

    LogCleanup(StoredLog log, LogState state) {
        this.log = log;
        this.state = state;
    }

    /** Takes out of the log the segments that end at or before the offset. The caller holds the log's lock. */
    List<Segment> retireBelow(long offset) {
        int count = state.segmentsBelow(offset);
        boolean activeInUse = count == state.segments.size() && state.active() != null && !isWriterIdle();
        return state.retire(0, activeInUse ? count - 1 : count);
    }

    /** Forgets what has not been used for long, and returns the segments that retention takes out of the log. */
    List<Segment> expire(long nowMs, long monotonicMs) {
        synchronized (log) {
            state.recent.dropIfIdle(monotonicMs);
            log.tail().forgetTransactions(monotonicMs);
            if (!mayClean()) {
                return List.of();
            }
            long expiryMs = log.settings().producerExpiryMs();
            boolean forgotProducers = state.histories.producers().expire(nowMs, expiryMs);
            if (state.histories.transactions().expire(nowMs, expiryMs) || forgotProducers) {
                log.tail().markChanged();
            }
            List<Segment> retired =
                    retireBelow(CleanupPolicy.retainFrom(state, log.settings().retention(), nowMs));
            if (!retired.isEmpty()) {
                state.startOffset = Math.max(
                        state.startOffset, retired.get(retired.size() - 1).end().offset());
                log.tail().markChanged();
            }
            return retired;
        }
    }

    /** Null unless the log is due for compaction. An idle active segment that is old enough is sealed first. */
    CleanupPolicy.@Nullable CompactionPlan planCompaction(long nowMs) {
        synchronized (log) {
            LogSettings settings = log.settings();
            if (!settings.compaction().enabled() || !mayClean()) {
                return null;
            }
            Segment active = state.active();
            if (active != null && isWriterIdle() && SegmentWriter.isOld(active, settings, nowMs)) {
                active.seal();
                log.tail().markChanged();
            }
            return CleanupPolicy.planCompaction(state, settings, nowMs);
        }
    }

    boolean isStillValid(CleanupPolicy.CompactionPlan plan) {
        synchronized (log) {
            return mayClean()
                    && plan.truncations() == state.truncations
                    && log.settings().compaction().enabled();
        }
    }

    /** Puts a compacted segment in the place of those that it was made from, unless the log has moved on. */
    boolean replace(CleanupPolicy.CompactionPlan plan, List<Segment> inputs, Segment output) {
        synchronized (log) {
            int first = state.segments.indexOf(inputs.get(0));
            if (first < 0 || !isStillValid(plan)) {
                return false;
            }
            state.retire(first, first + inputs.size());
            state.segments.add(first, output);
            log.tail().markChanged();
            return true;
        }
    }

    void compacted(CleanupPolicy.CompactionPlan plan, long offset, long tombstonesDueMs) {
        synchronized (log) {
            if (isStillValid(plan)) {
                state.compactedOffset = Math.max(state.compactedOffset, offset);
                state.tombstonesDueMs = tombstonesDueMs;
                state.triedTombstoneLimitOffset = plan.tombstoneLimitOffset();
                log.tail().markChanged();
            }
        }
    }

    /** The writer may be using the active segment unless all that was appended has been written. */
    private boolean isWriterIdle() {
        return log.endOffset() == state.writtenOffset;
    }

    private boolean mayClean() {
        return !log.isBeingTruncated() && log.refusal() == null;
    }
}
