package dev.headrace.storage;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds and checks the batches of one read. */
final class LogReader {
    private final ReadRange range;
    private final long limitOffset;

    private @Nullable BatchRun run;
    private boolean hasRecords;
    private boolean endsEmpty;

    private LogReader(ReadRange range, long limitOffset) {
        this.range = range;
        this.limitOffset = limitOffset;
    }

    static LogSlice read(SegmentFiles files, StoredLog log, ReadRange range) throws IOException {
        var reader = new LogReader(range, Math.min(range.limitOffset(), log.writtenOffset()));
        long from = range.offset();
        for (Segment segment = log.segmentAt(from); segment != null && from < reader.limitOffset; ) {
            try (var cursor = SegmentCursor.atOffset(files, segment, from)) {
                boolean exhausted = reader.collect(segment, cursor.scanner());
                from = cursor.scanner().after().offset();
                cursor.confirm();
                segment = exhausted && !reader.hasRecords ? log.segmentAt(from) : null;
            }
        }
        BatchRun run = reader.run;
        if (run == null) {
            return new EmptySlice(range.offset());
        }
        List<AbortedTransaction> aborted = range.listsAborted()
                ? log.transactions().abortedIn(run.segment(), range.offset(), run.endOffset())
                : List.of();
        return new FileSlice(run, aborted, files.lease(run.segment()));
    }

    /**
     * Some clients stall on a reply with no record at or after their offset, and some fail on two empty batches in a
     * row. So a batch without such a record starts a slice only when no other follows, and a second empty one ends it.
     *
     * @return whether it reached the segment's end
     */
    private boolean collect(Segment segment, BatchScanner scanner) throws IOException {
        scanner.expectBytes((long) range.maxBytes() + segment.header().indexIntervalBytes());
        for (BatchHeader batch = scanner.next(); batch != null; batch = scanner.next()) {
            if (batch.endOffset() <= range.offset()) {
                continue;
            }
            if (batch.baseOffset() >= limitOffset || (hasRecords && endsEmpty && batch.isEmpty())) {
                return false;
            }
            if (!hasRecords) {
                run = null;
            }
            if (!BatchRun.fits(run, batch, range)) {
                return false;
            }
            scanner.verify(batch);
            run = run == null ? BatchRun.of(segment, scanner.before().position(), batch) : run.plus(batch);
            endsEmpty = batch.isEmpty();
            hasRecords = hasRecords || hasWantedRecord(scanner, batch);
        }
        return true;
    }

    private boolean hasWantedRecord(BatchScanner scanner, BatchHeader batch) throws IOException {
        if (batch.baseOffset() >= range.offset() || !batch.isSparse()) {
            return !batch.isEmpty();
        }
        return scanner.firstRecord(batch, record -> record.offset() >= range.offset()) != null;
    }
}
