package dev.headrace.cluster.format;

import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Writes one stored item: a four-byte magic number, a four-byte format version, the fields, and a CRC-32C of all that.
 * This frame is the same in every version, so damage is never mistaken for a newer format. Numbers are big-endian;
 * strings (UTF-8) and collections start with their length.
 */
public final class Encoder {
    private ByteBuffer buffer = ByteBuffer.allocate(256);

    public Encoder(int magic, int version) {
        buffer.putInt(magic).putInt(version);
    }

    public Encoder int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public Encoder int64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public Encoder bool(boolean value) {
        room(1).put((byte) (value ? 1 : 0));
        return this;
    }

    public Encoder uuid(Uuid value) {
        return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
    }

    public Encoder string(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public Encoder partition(PartitionId value) {
        return uuid(value.topicId()).int32(value.index());
    }

    public Encoder bytes(byte[] value) {
        int32(value.length).room(value.length).put(value);
        return this;
    }

    public <T> Encoder list(Collection<T> values, BiConsumer<Encoder, T> element) {
        int32(values.size());
        values.forEach(value -> element.accept(this, value));
        return this;
    }

    <T> Encoder optional(@Nullable T value, BiConsumer<Encoder, T> writer) {
        bool(value != null);
        if (value != null) {
            writer.accept(this, value);
        }
        return this;
    }

    Encoder ints(Collection<Integer> values) {
        return list(values, Encoder::int32);
    }

    /** In the order of the keys, so that equal maps give equal bytes. */
    public <V> Encoder map(Map<String, V> values, BiConsumer<Encoder, V> value) {
        int32(values.size());
        new TreeMap<>(values).forEach((key, each) -> value.accept(string(key), each));
        return this;
    }

    public Encoder strings(Map<String, String> values) {
        return map(values, Encoder::string);
    }

    /** Appends the checksum and returns the whole item. */
    public byte[] finish() {
        var checksum = new CRC32C();
        checksum.update(buffer.array(), 0, buffer.position());
        int32((int) checksum.getValue());
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private ByteBuffer room(int sizeBytes) {
        if (buffer.remaining() < sizeBytes) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity() + sizeBytes).put(buffer.flip());
        }
        return buffer;
    }
}
