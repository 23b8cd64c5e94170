package dev.headrace.storage;

import java.io.IOException;
import java.util.List;

/** Measures the batches between two offsets from the index and a few headers. It reads no records. */
record BacklogSearch(SegmentFiles files, List<Segment> segments) {
    Backlog between(long offset, long limitOffset) throws IOException {
        // Appends may extend the last segment meanwhile, so distances are taken from the start.
        Place first = find(offset);
        long sizeBytes = offset < limitOffset ? find(limitOffset).position() - first.position() : 0;
        return sizeBytes <= 0 ? Backlog.NONE : new Backlog(sizeBytes, first.timestampMs());
    }

    /** A batch, with the size of all before it. */
    private record Place(long position, long timestampMs) {}

    /** The first batch that ends after the offset, or the log's end. */
    private Place find(long offset) throws IOException {
        long passedBytes = 0;
        for (Segment segment : segments) {
            Mark end = segment.end();
            if (end.offset() > offset) {
                try (var cursor = SegmentCursor.atOffset(files, segment, offset)) {
                    BatchScanner scanner = cursor.scanner();
                    scanner.expectBytes(0);
                    for (BatchHeader batch = scanner.next(); batch != null; batch = scanner.next()) {
                        if (batch.endOffset() > offset) {
                            long position = passedBytes + scanner.before().position() - SegmentHeader.BYTES;
                            return new Place(position, batch.maxTimestamp());
                        }
                    }
                }
            }
            passedBytes += end.position() - SegmentHeader.BYTES;
        }
        return new Place(passedBytes, Mark.NO_TIMESTAMP);
    }
}
