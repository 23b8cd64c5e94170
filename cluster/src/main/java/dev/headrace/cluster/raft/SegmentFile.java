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

    /** Adds the entry that starts here and returns its end, or returns the start if there is no whole, next entry. */
    private int readEntry(byte[] bytes, int start, List<LogEntryProto> entries) throws IOException {
        long length = 0;
        int body = start;
        do {
            if (body == bytes.length || body - start == MAX_VARINT_BYTES) {
                return start;
            }
            length |= (bytes[body] & 0x7fL) << (7 * (body - start));
        } while (bytes[body++] < 0);
        if (length == 0 || body + length + Integer.BYTES > bytes.length) {
            return start;
        }
        int bodyEnd = body + (int) length;
        var checksum = new CRC32C();
        checksum.update(bytes, start, bodyEnd - start);
        if ((int) checksum.getValue() != ByteBuffer.wrap(bytes).getInt(bodyEnd)) {
            return start;
        }
        LogEntryProto entry = LogEntryProto.parseFrom(ByteBuffer.wrap(bytes, body, (int) length));
        if (entry.getIndex() != firstIndex + entries.size()) {
            return start;
        }
        entries.add(entry);
        return bodyEnd + Integer.BYTES;
    }
}
