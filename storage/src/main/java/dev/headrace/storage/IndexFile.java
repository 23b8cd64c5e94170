package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The format of a segment's index: a header, then marks of fixed size, each with its own checksum. Marks ascend in
 * offset and in highest timestamp, so the one file is both the offset index and the time index.
 */
final class IndexFile {
    static final int HEADER_BYTES = 32;
    private static final int ENTRY_BYTES = 32;
    private static final int ENTRIES_PER_READ = 2048;

    private IndexFile() {}

    static long positionOf(int number) {
        return HEADER_BYTES + (long) number * ENTRY_BYTES;
    }

    static void write(DiskFile file, long segmentId, int firstNumber, List<Mark> marks) throws IOException {
        if (firstNumber == 0) {
            file.write(0, header(segmentId));
        }
        ByteBuffer entries = ByteBuffer.allocate(marks.size() * ENTRY_BYTES);
        for (int i = 0; i < marks.size(); i++) {
            marks.get(i).writeTo(entries);
            entries.putInt(checksum(entries, i * ENTRY_BYTES, segmentId, firstNumber + i));
        }
        file.write(positionOf(firstNumber), entries.flip());
    }

    /** Null if the mark is missing or damaged. */
    static @Nullable Mark read(ByteSource file, Segment segment, int number) throws IOException {
        return decode(FileFormat.read(file, positionOf(number), ENTRY_BYTES), 0, segment, number);
    }

    /** The last of the intact marks with which the file starts, looking no further than the segment's stored ones. */
    static Segment.Indexed intactPrefix(ByteSource file, Segment segment) throws IOException {
        var last = new Segment.Indexed(segment.start(), 0);
        if (!FileFormat.read(file, 0, HEADER_BYTES).equals(header(segment.id()))) {
            return last;
        }
        int stored = segment.storedMarks();
        while (last.count() < stored) {
            int count = Math.min(ENTRIES_PER_READ, stored - last.count());
            ByteBuffer entries = FileFormat.read(file, positionOf(last.count()), count * ENTRY_BYTES);
            for (int i = 0; i < count; i++) {
                Mark mark = decode(entries, i * ENTRY_BYTES, segment, last.count());
                if (mark == null) {
                    return last;
                }
                last = new Segment.Indexed(mark, last.count() + 1);
            }
        }
        return last;
    }

    private static ByteBuffer header(long segmentId) {
        return FileFormat.seal(FileFormat.INDEX.begin(HEADER_BYTES).putLong(segmentId));
    }

    private static @Nullable Mark decode(ByteBuffer entries, int at, Segment segment, int number) {
        boolean intact = at + ENTRY_BYTES <= entries.limit()
                && entries.getInt(at + Mark.BYTES) == checksum(entries, at, segment.id(), number);
        Mark mark = intact ? Mark.readFrom(entries.position(at)) : null;
        return mark != null && segment.mayHaveStored(mark) ? mark : null;
    }

    /** Covers whose mark it is and which, so that one from another file or place does not pass. */
    private static int checksum(ByteBuffer entries, int at, long segmentId, int number) {
        var crc = new CRC32C();
        crc.update(ByteBuffer.allocate(16)
                .putInt(FileFormat.VERSION)
                .putLong(segmentId)
                .putInt(number)
                .flip());
        crc.update(entries.slice(at, Mark.BYTES));
        return (int) crc.getValue();
    }
}
