package dev.headrace.storage;

import java.io.IOException;

/** Reads a segment's batches from a place that its index finds. One thread uses it. */
final class SegmentCursor implements AutoCloseable {
    private final SegmentFiles files;
    private final Segment segment;
    private final OpenFiles.Lease lease;
    private final Mark from;
    private final Mark end;
    private final BatchScanner scanner;

    private SegmentCursor(SegmentFiles files, Segment segment, OpenFiles.Lease lease, Mark from) {
        this.files = files;
        this.segment = segment;
        this.lease = lease;
        this.from = from;
        this.end = segment.end();
        this.scanner = new BatchScanner(segment, lease.file(), from, end.position());
    }

    /** Starts at or shortly before the batch that holds the offset. */
    static SegmentCursor atOffset(SegmentFiles files, Segment segment, long offset) throws IOException {
        return at(
                files,
                segment,
                files.floor(segment, mark -> mark.offset() <= offset).mark());
    }

    static SegmentCursor at(SegmentFiles files, Segment segment, Mark from) throws IOException {
        OpenFiles.Lease lease = files.lease(segment);
        try {
            segment.checkHeader(lease.file());
            return new SegmentCursor(files, segment, lease, from);
        } catch (IOException | RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    BatchScanner scanner() {
        return scanner;
    }

    /** Proves that the headers read so far are as written, by reading on to the next mark. It ends the scan. */
    void confirm() throws IOException {
        long position = scanner.after().position();
        Mark known = end;
        if (position == from.position()) {
            return;
        }
        if (position < end.position()) {
            Mark next = files.mark(
                    segment,
                    files.floor(segment, mark -> mark.position() < position).count());
            // Appends and truncation may have moved the segment's end to either side of this cursor's.
            known = next.position() >= position && next.position() < end.position() ? next : end;
        }
        scanner.expectBytes(0);
        scanner.confirmAt(known, from);
    }

    @Override
    public void close() {
        scanner.close();
        lease.close();
    }
}
