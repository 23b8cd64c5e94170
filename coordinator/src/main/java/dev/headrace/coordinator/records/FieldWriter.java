package dev.headrace.coordinator.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Writes big-endian numbers, and text and bytes after a 32-bit length that is -1 for null. */
public final class FieldWriter {
    private ByteBuffer buffer = ByteBuffer.allocate(64);

    public FieldWriter int16(int value) {
        room(Short.BYTES).putShort((short) value);
        return this;
    }

    public FieldWriter int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public FieldWriter int64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public FieldWriter uuid(Uuid value) {
        return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
    }

    public FieldWriter text(@Nullable String value) {
        return value == null ? int32(-1) : bytes(Bytes.wrap(value.getBytes(UTF_8)));
    }

    public FieldWriter bytes(Bytes value) {
        byte[] content = value.get();
        int32(content.length).room(content.length).put(content);
        return this;
    }

    /** A 32-bit count, and the items. */
    public <T> FieldWriter list(Collection<T> items, BiConsumer<FieldWriter, T> fields) {
        int32(items.size());
        items.forEach(item -> fields.accept(this, item));
        return this;
    }

    public ByteBuffer finish() {
        return buffer.flip();
    }

    private ByteBuffer room(int sizeBytes) {
        if (buffer.remaining() < sizeBytes) {
            int capacity = Math.max(2 * buffer.capacity(), buffer.position() + sizeBytes);
            buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
        }
        return buffer;
    }
}
