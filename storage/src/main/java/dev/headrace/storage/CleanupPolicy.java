package dev.headrace.storage;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what retention and compaction may remove from a log, and when. It does no I/O. */
final class CleanupPolicy {
    /**
     * One pass of compaction.
     *
     * @param segments the sealed segments that it may rewrite, from the log's first on
     * @param dirtyOffset where the records start whose keys have not been compared with earlier ones
     * @param tombstoneLimitOffset only tombstones below this may be removed
     */
    record CompactionPlan(
            List<Segment> segments,
            long dirtyOffset,
            long tombstoneLimitOffset,
            LogSettings settings,
            int truncations) {

        long endOffset() {
            return segments.get(segments.size() - 1).end().offset();
        }
    }

    private CleanupPolicy() {}

    /** Segments that end at or before the returned offset are to be deleted. */
    static long retainFrom(LogState log, LogSettings.Retention retention, long nowMs) {
        long from = log.startOffset;
        long remainingBytes = log.sizeBytes();
        for (Segment segment : log.segments) {
            long end = segment.end().offset();
            remainingBytes -= segment.sizeBytes();
            boolean tooOld = retention.retentionMs() >= 0 && nowMs - segment.newestMs() > retention.retentionMs();
            boolean tooMuch = retention.retentionBytes() >= 0 && remainingBytes >= retention.retentionBytes();
            if (end > from && (end > log.committedOffset || !(tooOld || tooMuch))) {
                break;
            }
            from = Math.max(from, end);
        }
        return from;
    }

    /** Null unless the log is due. Every bound on what compaction may remove is set here. */
    static @Nullable CompactionPlan planCompaction(LogState log, LogSettings settings, long nowMs) {
        long limitOffset = log.committedOffset;
        long tombstoneLimitOffset = Math.min(limitOffset, log.tombstoneLimitOffset);
        LogSettings.Compaction compaction = settings.compaction();
        long stableOffset = log.stableOffset(limitOffset);
        long dirtyOffset = Math.max(log.compactedOffset, log.startOffset);
        var segments = new ArrayList<Segment>();
        long totalBytes = 0;
        long dirtyBytes = 0;
        boolean overdue = false;
        for (Segment segment : log.segments) {
            boolean dirty = segment.end().offset() > dirtyOffset;
            boolean tooYoung = dirty && compaction.minLagMs() > 0 && nowMs - segment.newestMs() < compaction.minLagMs();
            if (!segment.isSealed() || segment.end().offset() > stableOffset || tooYoung) {
                break;
            }
            segments.add(segment);
            totalBytes += segment.sizeBytes();
            if (dirty) {
                dirtyBytes += segment.sizeBytes();
                overdue |= nowMs - segment.header().createdMs() >= compaction.maxLagMs();
            }
        }
        boolean dirtyEnough = dirtyBytes > 0 && dirtyBytes >= compaction.minDirtyRatio() * totalBytes;
        boolean mayRemoveMore =
                tombstoneLimitOffset >= log.compactedOffset || tombstoneLimitOffset > log.triedTombstoneLimitOffset;
        boolean tombstonesDue = !segments.isEmpty() && nowMs >= log.tombstonesDueMs && mayRemoveMore;
        return dirtyEnough || overdue || tombstonesDue
                ? new CompactionPlan(segments, dirtyOffset, tombstoneLimitOffset, settings, log.truncations)
                : null;
    }
}
