package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one segment file. Any thread may use it.
 *
 * <p>Bytes in a segment never change once written: truncation only moves the end back and seals it. So a reader needs
 * no lock on the file, and neither the journal nor the index can describe bytes that have since been replaced.
 */
final class Segment {
    private static final int FIXED_BYTES = SegmentHeader.BYTES + Mark.BYTES + 21;

    /** A mark, and how many of the index's marks lie at or before it. */
    record Indexed(Mark mark, int count) {}

    /** What a checkpoint has to do for a segment: sync it up to a position, then add marks to its index file. */
    record Flush(Segment segment, long position, int firstMark, List<Mark> marks) {}

    private final SegmentHeader header;
    private final Path path;
    private final SegmentAborts aborts = new SegmentAborts();

    private Mark end;
    private long modifiedMs;
    private boolean sealed;
    private long flushedPosition;
    private long lastMarkPosition = SegmentHeader.BYTES;
    private int storedMarks;

    /** Marks reach the index file only after their batches are synced, so a crash leaves no false ones behind. */
    private final ArrayList<Mark> unstoredMarks = new ArrayList<>();

    private volatile boolean retired;
    private volatile boolean headerChecked;

    Segment(SegmentHeader header, Layout layout) {
        this.header = header;
        this.path = layout.segment(header.log(), header.id());
        this.end = new Mark(header.baseOffset(), SegmentHeader.BYTES, Mark.NO_TIMESTAMP, 0);
        this.modifiedMs = header.createdMs();
    }

    SegmentHeader header() {
        return header;
    }

    long id() {
        return header.id();
    }

    Path path() {
        return path;
    }

    SegmentAborts aborts() {
        return aborts;
    }

    Mark start() {
        return new Mark(header.baseOffset(), SegmentHeader.BYTES, Mark.NO_TIMESTAMP, 0);
    }

    synchronized Mark end() {
        return end;
    }

    /** The size of its batches. */
    synchronized long sizeBytes() {
        return end.position() - SegmentHeader.BYTES;
    }

    /** The time by which retention and compaction judge its age. */
    synchronized long newestMs() {
        return end.maxTimestamp() >= 0 ? end.maxTimestamp() : modifiedMs;
    }

    synchronized boolean isSealed() {
        return sealed;
    }

    synchronized void seal() {
        sealed = true;
    }

    /** Whether it has left its log, so that its files may be gone. */
    boolean isRetired() {
        return retired;
    }

    void retire() {
        retired = true;
    }

    /** Takes note of a batch that has been written at the end. */
    synchronized void extend(BatchHeader batch, long nowMs) {
        if (wantsMarkAt(end, lastMarkPosition)) {
            unstoredMarks.add(end);
            lastMarkPosition = end.position();
        }
        end = end.after(batch);
        modifiedMs = nowMs;
    }

    /** Whether the index has a mark before the batch that starts here. Rebuilding an index relies on this rule. */
    boolean wantsMarkAt(Mark boundary, long previousMarkPosition) {
        return boundary.position() - previousMarkPosition >= header.indexIntervalBytes();
    }

    /** Ends the segment, for good, at an earlier boundary, before which it has the given number of marks. */
    synchronized void cutAt(Mark newEnd, int marks) {
        end = newEnd;
        sealed = true;
        storedMarks = Math.min(storedMarks, marks);
        unstoredMarks.subList(marks - storedMarks, unstoredMarks.size()).clear();
    }

    synchronized int storedMarks() {
        return storedMarks;
    }

    /** The last mark in memory that is accepted, or null. The test must accept a prefix of the marks. */
    synchronized @Nullable Indexed lastUnstored(Predicate<Mark> accepted) {
        int count = acceptedUnstored(accepted);
        return count == 0 ? null : new Indexed(unstoredMarks.get(count - 1), storedMarks + count);
    }

    /** The mark with this number if it is in memory, the end if there is no such mark, or null if it is on disk. */
    synchronized @Nullable Mark markInMemory(int number) {
        if (number < storedMarks) {
            return null;
        }
        return number - storedMarks < unstoredMarks.size() ? unstoredMarks.get(number - storedMarks) : end;
    }

    /** Whether a mark from the index file lies within what has been synced, as all do that were put there. */
    synchronized boolean mayHaveStored(Mark mark) {
        return mark.position() > SegmentHeader.BYTES && (mark.position() < flushedPosition || mark.equals(end));
    }

    private int acceptedUnstored(Predicate<Mark> accepted) {
        int low = 0;
        for (int high = unstoredMarks.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (accepted.test(unstoredMarks.get(middle))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Null when everything is on disk. */
    synchronized @Nullable Flush pendingFlush() {
        return flushedPosition >= end.position()
                ? null
                : new Flush(this, end.position(), storedMarks, List.copyOf(unstoredMarks));
    }

    synchronized void flushed(Flush flush) {
        flushedPosition = flush.position();
        int count = Math.min(flush.firstMark() + flush.marks().size() - storedMarks, unstoredMarks.size());
        unstoredMarks.subList(0, count).clear();
        unstoredMarks.trimToSize();
        storedMarks += count;
    }

    /** Checks, once, that the file is the one that it is taken for. */
    void checkHeader(ByteSource file) throws IOException {
        if (!headerChecked) {
            if (!header.equals(SegmentHeader.decode(FileFormat.read(file, 0, SegmentHeader.BYTES)))) {
                throw new CorruptSegmentException(
                        this,
                        new Mark(header.baseOffset(), 0, Mark.NO_TIMESTAMP, 0),
                        "the header is damaged, of a newer format, or that of another segment");
            }
            headerChecked = true;
        }
    }

    int encodedBytes() {
        return FIXED_BYTES + aborts.encodedBytes();
    }

    /** Describes the segment as it will be after its pending flush. */
    synchronized void writeTo(ByteBuffer target) {
        target.put(header.encode());
        end.writeTo(target);
        target.putLong(modifiedMs).putLong(lastMarkPosition).putInt(storedMarks + unstoredMarks.size());
        target.put((byte) (sealed ? 1 : 0));
        aborts.writeTo(target);
    }

    static Segment readFrom(ByteBuffer source, Layout layout) {
        var encoded = new byte[SegmentHeader.BYTES];
        source.get(encoded);
        SegmentHeader header = SegmentHeader.decode(ByteBuffer.wrap(encoded));
        if (header == null) {
            throw new IllegalArgumentException("A segment has no header");
        }
        var segment = new Segment(header, layout);
        segment.end = Mark.readFrom(source);
        segment.flushedPosition = segment.end.position();
        segment.modifiedMs = source.getLong();
        segment.lastMarkPosition = source.getLong();
        segment.storedMarks = source.getInt();
        segment.sealed = source.get() == 1;
        segment.aborts.readFrom(source);
        long sizeBytes = segment.end.position();
        if (sizeBytes < SegmentHeader.BYTES
                || segment.storedMarks < 0
                || segment.storedMarks > sizeBytes / Batch.HEADER_BYTES) {
            throw new IllegalArgumentException("A segment has an impossible size or number of marks");
        }
        return segment;
    }
}
