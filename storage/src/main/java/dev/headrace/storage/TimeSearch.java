package dev.headrace.storage;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.kafka.common.record.internal.Record;

/** Finds records by their timestamps, between a log's start and a limit. */
final class TimeSearch {
    private final SegmentFiles files;
    private final List<Segment> segments;
    private final long startOffset;
    private final long limitOffset;

    TimeSearch(SegmentFiles files, StoredLog.View log, long limitOffset) {
        this.files = files;
        this.startOffset = log.startOffset();
        this.limitOffset = Math.min(limitOffset, log.writtenOffset());
        this.segments = log.segments().stream()
                .filter(segment -> segment.end().offset() > log.startOffset()
                        && segment.start().offset() < limitOffset)
                .toList();
    }

    Optional<TimestampMatch> firstAtOrAfter(long timestampMs) throws IOException {
        for (Segment segment : segments) {
            if (segment.end().maxTimestamp() < timestampMs) {
                continue;
            }
            Mark from = files.floor(segment, mark -> mark.maxTimestamp() < timestampMs || mark.offset() <= startOffset)
                    .mark();
            try (var cursor = SegmentCursor.at(files, segment, from)) {
                cursor.scanner().expectBytes(segment.header().indexIntervalBytes());
                Optional<TimestampMatch> match = firstIn(cursor.scanner(), timestampMs);
                cursor.confirm();
                if (match.isPresent()) {
                    return match;
                }
            }
        }
        return Optional.empty();
    }

    Optional<TimestampMatch> latest() throws IOException {
        long highest = Mark.NO_TIMESTAMP;
        for (Segment segment : segments) {
            if (segment.end().maxTimestamp() > highest) {
                highest = Math.max(highest, highestIn(segment));
            }
        }
        return highest == Mark.NO_TIMESTAMP ? Optional.empty() : firstAtOrAfter(highest);
    }

    private Optional<TimestampMatch> firstIn(BatchScanner scanner, long timestampMs) throws IOException {
        for (BatchHeader batch = scanner.next();
                batch != null && batch.baseOffset() < limitOffset;
                batch = scanner.next()) {
            if (batch.endOffset() <= startOffset || batch.maxTimestamp() < timestampMs) {
                continue;
            }
            Record found = scanner.firstRecord(batch, record -> isInRange(record) && record.timestamp() >= timestampMs);
            if (found != null) {
                return Optional.of(new TimestampMatch(found.offset(), found.timestamp(), batch.leaderEpoch()));
            }
        }
        return Optional.empty();
    }

    private long highestIn(Segment segment) throws IOException {
        // A mark's timestamp covers the segment from its beginning, which is of no use if part of that is deleted.
        boolean whole = segment.start().offset() >= startOffset;
        try (var cursor = SegmentCursor.atOffset(files, segment, whole ? limitOffset : startOffset)) {
            BatchScanner scanner = cursor.scanner();
            long highest = whole ? scanner.after().maxTimestamp() : Mark.NO_TIMESTAMP;
            for (BatchHeader batch = scanner.next();
                    batch != null && batch.baseOffset() < limitOffset;
                    batch = scanner.next()) {
                if (batch.endOffset() > startOffset && batch.maxTimestamp() > highest && !batch.isEmpty()) {
                    highest = Math.max(highest, highestIn(scanner, batch));
                }
            }
            cursor.confirm();
            return highest;
        }
    }

    private long highestIn(BatchScanner scanner, BatchHeader batch) throws IOException {
        if (batch.baseOffset() >= startOffset && batch.endOffset() <= limitOffset) {
            return batch.maxTimestamp();
        }
        var highest = new LongAccumulator(Math::max, Mark.NO_TIMESTAMP);
        scanner.firstRecord(batch, record -> {
            highest.accumulate(isInRange(record) ? record.timestamp() : Mark.NO_TIMESTAMP);
            return false;
        });
        return highest.get();
    }

    private boolean isInRange(Record record) {
        return record.offset() >= startOffset && record.offset() < limitOffset;
    }
}
