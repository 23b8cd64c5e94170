package dev.headrace.coordinator.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.coordinator.runtime.UnreadableRecordException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads what {@link FieldWriter} wrote. */
public final class FieldReader {
    private final ByteBuffer buffer;

    public FieldReader(ByteBuffer buffer) {
        this.buffer = buffer.duplicate();
    }

    public int int16() {
        return holding(Short.BYTES).getShort();
    }

    public int int32() {
        return holding(Integer.BYTES).getInt();
    }

    public long int64() {
        return holding(Long.BYTES).getLong();
    }

    public Uuid uuid() {
        return new Uuid(int64(), int64());
    }

    public String text() {
        return new String(take(int32()), UTF_8);
    }

    public @Nullable String nullableText() {
        int length = int32();
        return length == -1 ? null : new String(take(length), UTF_8);
    }

    public Bytes bytes() {
        return Bytes.wrap(take(int32()));
    }

    public <T> List<T> list(Function<FieldReader, T> fields) {
        var items = new ArrayList<T>();
        for (int left = int32(); left > 0; left--) {
            items.add(fields.apply(this));
        }
        return List.copyOf(items);
    }

    public void requireEnd() {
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
