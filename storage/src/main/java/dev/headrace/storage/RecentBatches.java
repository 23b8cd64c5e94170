package dev.headrace.storage;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** Where a log's latest batches lie, so that readers at its end need no I/O. The log's lock guards it. */
final class RecentBatches {
    /** When there are this many, the older half is forgotten. */
    private static final int MAX_BATCHES = 256;

    /** Older data is no longer taken to be in the page cache. */
    private static final long MAX_AGE_MS = 10_000;

    /** {@code fromOffset} is where the batch before it ended. */
    private record Entry(long fromOffset, BatchHeader batch, Segment segment, long position, long writtenMs) {}

    private final ArrayList<Entry> entries = new ArrayList<>();

    /** Takes note of a batch that is about to extend the segment. */
    void add(Segment segment, BatchHeader batch, long monotonicMs) {
        if (batch.isSparse()) {
            // Only the full read knows what clients can bear of these.
            clear();
            return;
        }
        if (entries.size() == MAX_BATCHES) {
            entries.subList(0, MAX_BATCHES / 2).clear();
        }
        Mark end = segment.end();
        entries.add(new Entry(end.offset(), batch, segment, end.position(), monotonicMs));
    }

    /** Null unless the range starts among the recent batches and takes at least one. */
    @Nullable
    BatchRun find(ReadRange range, long monotonicMs) {
        int first = indexOf(range.offset());
        if (first < 0 || monotonicMs - entries.get(first).writtenMs() > MAX_AGE_MS) {
            return null;
        }
        BatchRun run = null;
        for (Entry entry : entries.subList(first, entries.size())) {
            if (entry.batch().baseOffset() >= range.limitOffset()
                    || !BatchRun.fits(run, entry.batch(), range)
                    || (run != null && run.segment().id() != entry.segment().id())) {
                break;
            }
            run = run == null ? BatchRun.of(entry.segment(), entry.position(), entry.batch()) : run.plus(entry.batch());
        }
        return run;
    }

    /** Null unless the offset lies among the recent batches. */
    @Nullable
    Backlog backlog(long offset, long limitOffset) {
        int first = indexOf(offset);
        if (first < 0) {
            return null;
        }
        long sizeBytes = 0;
        for (Entry entry : entries.subList(first, entries.size())) {
            if (entry.batch().endOffset() > offset && entry.batch().endOffset() <= limitOffset) {
                sizeBytes += entry.batch().sizeBytes();
            }
        }
        BatchHeader batch = entries.get(first).batch();
        return sizeBytes == 0 ? Backlog.NONE : new Backlog(sizeBytes, batch.maxTimestamp());
    }

    /** Of the last entry that starts at or before the offset, or -1. */
    private int indexOf(long offset) {
        int index = entries.size() - 1;
        while (index >= 0 && entries.get(index).fromOffset() > offset) {
            index--;
        }
        return index;
    }

    void dropIfIdle(long monotonicMs) {
        if (!entries.isEmpty() && monotonicMs - entries.get(entries.size() - 1).writtenMs() > MAX_AGE_MS) {
            clear();
        }
    }

    void clear() {
        entries.clear();
        entries.trimToSize();
    }
}
