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
        int first = entries.size() - 1;
        while (first >= 0 && entries.get(first).fromOffset() > range.offset()) {
            first--;
        }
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
