package dev.headrace.coordinator.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.coordinator.runtime.UnreadableRecordException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads what {@link FieldWriter} wrote. */
final class FieldReader {
    private final ByteBuffer buffer;

    FieldReader(ByteBuffer buffer) {
        this.buffer = buffer.duplicate();
    }

    int int16() {
        return holding(Short.BYTES).getShort();
    }

    int int32() {
        return holding(Integer.BYTES).getInt();
    }

    long int64() {
        return holding(Long.BYTES).getLong();
    }

    Uuid uuid() {
        return new Uuid(int64(), int64());
    }

    String text() {
        return new String(take(int32()), UTF_8);
    }

    @Nullable
    String nullableText() {
        int length = int32();
        return length == -1 ? null : new String(take(length), UTF_8);
    }

    Bytes bytes() {
        return Bytes.wrap(take(int32()));
    }

    void requireEnd() {
        if (buffer.hasRemaining()) {
            throw new UnreadableRecordException("has " + buffer.remaining() + " bytes after its last field");
        }
    }

    private byte[] take(int length) {
        ByteBuffer source = holding(length);
        byte[] content = new byte[length];
        source.get(content);
        return content;
    }

    private ByteBuffer holding(int sizeBytes) {
        if (sizeBytes < 0 || buffer.remaining() < sizeBytes) {
            throw new UnreadableRecordException("ends in the middle of a field");
        }
        return buffer;
    }
}
