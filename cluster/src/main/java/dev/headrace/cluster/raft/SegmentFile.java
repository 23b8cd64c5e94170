package dev.headrace.cluster.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;

/**
 * One file of Ratis's log, read without Ratis, which cannot say where damage starts and cuts files as it opens them.
 * After a header come entries, each a varint length, a protobuf message and a CRC-32C of both; then perhaps zeros.
 *
 * @param lastIndex as the name gives it, or {@link #OPEN} for the segment that is being written
 */
record SegmentFile(Path path, long firstIndex, long lastIndex) {
    static final long OPEN = -1;

    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_(\\d{1,18})|(\\d{1,18})-(\\d{1,18}))");
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);
    private static final int MAX_VARINT_BYTES = 5;

    /** A disk writes this much whole or not at all. */
    private static final int SECTOR_BYTES = 512;

    /**
     * The entries up to the first that is not whole.
     *
     * @param wholeBytes where that one starts
     * @param clean whether only zeros follow
     */
    record Content(List<LogEntryProto> entries, int wholeBytes, boolean clean) {}

    /** In the order of their entries. */
    static List<SegmentFile> listIn(Path directory) throws IOException {
        List<SegmentFile> segments = new ArrayList<>();
        for (Path file : RaftLayout.list(directory)) {
            Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
            if (name.matches()) {
                segments.add(
                        name.group(1) != null
                                ? new SegmentFile(file, Long.parseLong(name.group(1)), OPEN)
                                : new SegmentFile(file, Long.parseLong(name.group(2)), Long.parseLong(name.group(3))));
            }
        }
        segments.sort(Comparator.comparingLong(SegmentFile::firstIndex));
        return segments;
    }

    Content read() throws IOException {
        byte[] bytes = Files.readAllBytes(path);
        List<LogEntryProto> entries = new ArrayList<>();
        int position = 0;
        if (Arrays.equals(bytes, 0, Math.min(bytes.length, HEADER.length), HEADER, 0, HEADER.length)) {
            position = HEADER.length;
            for (int end = readEntry(bytes, position, entries);
                    end > position;
                    end = readEntry(bytes, position, entries)) {
                position = end;
            }
        }
        int zeros = position;
        while (zeros < bytes.length && bytes[zeros] == 0) {
            zeros++;
        }
        return new Content(entries, position, zeros == bytes.length);
    }

    /**
     * Whether the entry at this position, which is not whole, is what an interrupted write leaves: the file ends within
     * it, or one of its sectors still holds the zeros that Ratis had put there. Wrong bytes are damage instead.
     */
    boolean isTornAt(int start) throws IOException {
        byte[] bytes = Files.readAllBytes(path);
        long claimedEnd = start == 0 ? HEADER.length : Frame.at(bytes, start).end();
        int gap = start;
        while (gap < bytes.length && !isZeroToEndOfSector(bytes, gap)) {
            gap = (gap / SECTOR_BYTES + 1) * SECTOR_BYTES;
        }
        gap = Math.min(gap, bytes.length);
        if (gap >= claimedEnd) {
            return false;
        }
        // A damaged length claims the zeros after the log's end too, but whole entries then come before them.
        for (int next = start + 1; next < gap; next++) {
            if (Frame.at(bytes, next).isWholeIn(bytes)) {
                return false;
            }
        }
        return !Frame.hasOnlyItsLengthWrong(bytes, start, gap);
    }

    private static boolean isZeroToEndOfSector(byte[] bytes, int from) {
        int end = Math.min(bytes.length, (from / SECTOR_BYTES + 1) * SECTOR_BYTES);
        return Arrays.equals(bytes, from, end, new byte[end - from], 0, end - from);
    }

    /** Where an entry's parts would be, going by its length alone. */
    private record Frame(int start, int body, long length) {
        static Frame at(byte[] bytes, int start) {
            long length = 0;
            int body = start;
            while (body < bytes.length && body - start < MAX_VARINT_BYTES) {
                length |= (bytes[body] & 0x7fL) << (7 * (body - start));
                if (bytes[body++] >= 0) {
                    break;
                }
            }
            return new Frame(start, body, length);
        }

        long end() {
            return body + length + Integer.BYTES;
        }

        boolean isWholeIn(byte[] bytes) {
            if (length == 0 || end() > bytes.length) {
                return false;
            }
            int bodyEnd = body + (int) length;
            var checksum = new CRC32C();
            checksum.update(bytes, start, bodyEnd - start);
            return (int) checksum.getValue() == ByteBuffer.wrap(bytes).getInt(bodyEnd);
        }

        /** Whether changing one bit of the length makes the entry whole. */
        static boolean hasOnlyItsLengthWrong(byte[] bytes, int start, int limit) {
            for (int bit = 0; bit < Byte.SIZE * Math.min(MAX_VARINT_BYTES, limit - start); bit++) {
                byte[] changed = bytes.clone();
                changed[start + bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
                if (at(changed, start).isWholeIn(changed)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Adds the entry that starts here and returns its end, or returns the start if there is no whole, next entry. */
    private int readEntry(byte[] bytes, int start, List<LogEntryProto> entries) throws IOException {
        Frame frame = Frame.at(bytes, start);
        if (!frame.isWholeIn(bytes)) {
            return start;
        }
        LogEntryProto entry = LogEntryProto.parseFrom(ByteBuffer.wrap(bytes, frame.body(), (int) frame.length()));
        if (entry.getIndex() != firstIndex + entries.size()) {
            return start;
        }
        entries.add(entry);
        return (int) frame.end();
    }
}
