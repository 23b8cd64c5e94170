package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the records of stored batches, which were checked when they were produced, without building an object
 * for any. Places are indexes into {@link #bytes}, and hold until the next record. Of a compressed batch only the current
 * record and a window are in memory. One thread uses it, for batch after batch.
 */
public final class RecordCursor implements AutoCloseable {
    /** The length of a key or value that is null. */
    public static final int NULL = -1;

    private static final int WINDOW_BYTES = 16 * 1024;
    private static final int MAX_VARINT_BYTES = 5;

    private final BufferSupplier buffers = BufferSupplier.create();
    private byte[] window = new byte[0];
    private @Nullable InputStream inflating;
    private byte[] bytes = window;
    private int filled;
    private int position;

    private long baseOffset;
    private long baseTimestampMs;
    private boolean logAppendTime;
    private int recordsLeft;

    private int start;
    private int end;
    private long offset;
    private long timestampMs;
    private int keyAt;
    private int keyLength;
    private int valueAt;
    private int valueLength;

    private int headersAt;
    private int headerCount;
    private int headersLeft;
    private int headerNameAt;
    private int headerNameLength;
    private int headerValueAt;
    private int headerValueLength;

    /** Moves to before the first record of the batch at this index of a buffer that has an array. */
    public void open(ByteBuf buffer, int at) throws IOException {
        closeStream();
        baseOffset = Batch.baseOffset(buffer, at);
        logAppendTime = Batch.hasLogAppendTime(buffer, at);
        baseTimestampMs = logAppendTime ? Batch.maxTimestamp(buffer, at) : Batch.baseTimestamp(buffer, at);
        recordsLeft = Batch.recordCount(buffer, at);
        int recordsBytes = Batch.sizeBytes(buffer, at) - Batch.HEADER_BYTES;
        CompressionType codec = CompressionType.forId(Batch.codec(buffer, at));
        if (codec == CompressionType.NONE || recordsLeft == 0) {
            bytes = buffer.array();
            end = buffer.arrayOffset() + at + Batch.HEADER_BYTES;
            filled = end + recordsBytes;
        } else {
            inflating = Compression.of(codec)
                    .build()
                    .wrapForInput(buffer.nioBuffer(at + Batch.HEADER_BYTES, recordsBytes), Batch.MAGIC, buffers);
            bytes = window;
            end = 0;
            filled = 0;
        }
    }

    /** Moves to the next record, and to before its first header. */
    public boolean next() throws IOException {
        if (recordsLeft == 0) {
            return false;
        }
        recordsLeft--;
        start = end;
        // No record is shorter than this.
        require(MAX_VARINT_BYTES);
        position = start;
        int bodyBytes = (int) varlong();
        int prefixBytes = position - start;
        require(prefixBytes + bodyBytes);
        end = start + prefixBytes + bodyBytes;
        position = start + prefixBytes + 1; // Past the attributes, none of which is defined.
        long timestampDelta = varlong();
        timestampMs = logAppendTime ? baseTimestampMs : baseTimestampMs + timestampDelta;
        offset = baseOffset + varlong();
        keyLength = fieldLength();
        keyAt = pass(keyLength);
        valueLength = fieldLength();
        valueAt = pass(valueLength);
        headerCount = (int) varlong();
        headersAt = position;
        headersLeft = headerCount;
        return true;
    }

    /** Moves back to before the record's first header. */
    public void rewindHeaders() {
        position = headersAt;
        headersLeft = headerCount;
    }

    public int headerCount() {
        return headerCount;
    }

    public boolean nextHeader() {
        if (headersLeft == 0) {
            return false;
        }
        headersLeft--;
        headerNameLength = fieldLength();
        headerNameAt = pass(headerNameLength);
        headerValueLength = fieldLength();
        headerValueAt = pass(headerValueLength);
        return true;
    }

    /** Whether the current header has this name, and a value. */
    public boolean headerIs(byte[] name) {
        return headerValueLength != NULL
                && Arrays.equals(bytes, headerNameAt, headerNameAt + headerNameLength, name, 0, name.length);
    }

    public byte[] bytes() {
        return bytes;
    }

    /** Where the record's encoding begins, with its length. */
    public int start() {
        return start;
    }

    public int sizeBytes() {
        return end - start;
    }

    public long offset() {
        return offset;
    }

    /** As a consumer sees it. */
    public long timestampMs() {
        return timestampMs;
    }

    public int keyAt() {
        return keyAt;
    }

    public int keyLength() {
        return keyLength;
    }

    public int valueAt() {
        return valueAt;
    }

    public int valueLength() {
        return valueLength;
    }

    public int headerNameAt() {
        return headerNameAt;
    }

    public int headerNameLength() {
        return headerNameLength;
    }

    public int headerValueAt() {
        return headerValueAt;
    }

    public int headerValueLength() {
        return headerValueLength;
    }

    private int fieldLength() {
        return Math.max(NULL, (int) varlong());
    }

    private int pass(int length) {
        int at = position;
        position += Math.max(0, length);
        return at;
    }

    private long varlong() {
        long raw = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            raw |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return (raw >>> 1) ^ -(raw & 1);
            }
        }
    }

    /** Makes this many bytes available from the record's start, which may move. */
    private void require(int count) throws IOException {
        if (filled - start >= count) {
            return;
        }
        if (inflating != null) {
            byte[] target = count <= window.length ? window : new byte[Math.max(count, WINDOW_BYTES)];
            System.arraycopy(bytes, start, target, 0, filled - start);
            filled -= start;
            start = 0;
            window = target;
            bytes = target;
            filled += inflating.readNBytes(bytes, filled, bytes.length - filled);
        }
        if (filled - start < count) {
            throw new EOFException("The batch at offset " + baseOffset + " ends before its last record does");
        }
    }

    private void closeStream() throws IOException {
        InputStream open = inflating;
        inflating = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() throws IOException {
        closeStream();
        buffers.close();
    }
}
