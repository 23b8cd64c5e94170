package dev.headrace.cli.topic;

import dev.headrace.cli.terminal.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a stream at a delimiter, and touches no other byte. It holds one record at most, and refuses a longer one. */
final class RecordInput {
    private final InputStream in;
    private final byte[] delimiter;
    private final int maxRecordBytes;
    private byte[] buffer = new byte[64 * 1024];
    private int start;
    private int end;
    private boolean exhausted;

    /** With an empty delimiter the whole stream is one record. */
    RecordInput(InputStream in, byte[] delimiter, int maxRecordBytes) {
        this.in = in;
        this.delimiter = delimiter;
        this.maxRecordBytes = maxRecordBytes;
    }

    /** Null at the end. The last record needs no delimiter. */
    byte @Nullable [] next() {
        int searchedBytes = 0;
        while (true) {
            int found = delimiter.length == 0 ? -1 : indexOf(buffer, start + searchedBytes, end, delimiter);
            if (found >= 0) {
                return take(found, delimiter.length);
            }
            if (exhausted) {
                return start == end ? null : take(end, 0);
            }
            searchedBytes = Math.max(0, end - start - delimiter.length);
            checkSize(searchedBytes);
            fill();
        }
    }

    static int indexOf(byte[] bytes, int from, int to, byte[] wanted) {
        for (int i = from; i + wanted.length <= to; i++) {
            if (bytes[i] == wanted[0] && Arrays.equals(bytes, i, i + wanted.length, wanted, 0, wanted.length)) {
                return i;
            }
        }
        return -1;
    }

    private byte[] take(int recordEnd, int skipBytes) {
        checkSize(recordEnd - start);
        byte[] record = Arrays.copyOfRange(buffer, start, recordEnd);
        start = recordEnd + skipBytes;
        return record;
    }

    private void checkSize(int sizeBytes) {
        if (sizeBytes > maxRecordBytes) {
            throw Failure.of("It is over the limit of " + maxRecordBytes
                    + " bytes. Check --delimiter, or raise the topic's max.message.bytes.");
        }
    }

    private void fill() {
        if (end == buffer.length) {
            byte[] next = start == 0 ? new byte[2 * buffer.length] : buffer;
            System.arraycopy(buffer, start, next, 0, end - start);
            buffer = next;
            end -= start;
            start = 0;
        }
        try {
            int count = in.read(buffer, end, buffer.length - end);
            exhausted = count < 0;
            end += Math.max(count, 0);
        } catch (IOException e) {
            throw Failure.of("Cannot read the input: " + e.getMessage() + ".", e);
        }
    }
}
