package dev.headrace.protocol.frames;

import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Feeds a frame to a generated message, within a limit on how much it may build. One byte on the wire can become an
 * object of fifty, so the size of the frame alone would not bound the heap.
 */
final class FrameInput extends ByteBufferAccessor {
    /** Room for a Fetch of 100,000 partitions. */
    static final int MAX_FIELDS = 1_000_000;

    private final ByteBuffer frame;
    private final IdentityHashMap<BaseRecords, Integer> recordStarts = new IdentityHashMap<>(4);
    private int fieldsLeft = MAX_FIELDS;

    FrameInput(ByteBuffer frame) {
        super(frame);
        this.frame = frame;
    }

    /** Generated code asks this only to vet an array's length, for which it then allocates. */
    @Override
    public int remaining() {
        return Math.min(frame.remaining(), fieldsLeft);
    }

    @Override
    public byte readByte() {
        count();
        return super.readByte();
    }

    @Override
    public short readShort() {
        count();
        return super.readShort();
    }

    @Override
    public int readInt() {
        count();
        return super.readInt();
    }

    @Override
    public long readLong() {
        count();
        return super.readLong();
    }

    @Override
    public int readUnsignedVarint() {
        count();
        return super.readUnsignedVarint();
    }

    /** Always a copy, since the frame is released while the request lives on. */
    @Override
    public ByteBuffer readByteBuffer(int length) {
        return ByteBuffer.wrap(readArray(length));
    }

    @Override
    public byte[] readArray(int length) {
        checkLength(length);
        var bytes = new byte[length];
        frame.get(bytes);
        return bytes;
    }

    /** Records stay in the frame. */
    @Override
    public MemoryRecords readRecords(int length) {
        checkLength(length);
        int start = frame.position();
        var records = MemoryRecords.readableRecords(frame.slice(start, length));
        frame.position(start + length);
        recordStarts.put(records, start);
        return records;
    }

    int fieldsRead() {
        return MAX_FIELDS - fieldsLeft;
    }

    int startOf(BaseRecords records) {
        return Objects.requireNonNull(recordStarts.get(records), "records of another frame");
    }

    private void checkLength(int length) {
        if (length < 0 || length > frame.remaining()) {
            throw new MalformedFrame("a field of " + length + " bytes runs past the end of the frame");
        }
    }

    private void count() {
        if (--fieldsLeft < 0) {
            throw new MalformedFrame("the request has more than " + MAX_FIELDS + " fields; split it");
        }
    }
}
