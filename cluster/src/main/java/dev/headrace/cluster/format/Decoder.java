package dev.headrace.cluster.format;

import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Encoder} wrote. */
public final class Decoder {
    private static final int FRAME_BYTES = 3 * Integer.BYTES;

    /** Reads one value. */
    public interface Reader<T> {
        T read(Decoder in) throws FormatException;
    }

    private final ByteBuffer buffer;

    private Decoder(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** Checks the frame, then reads the fields, which must take up all of it. */
    public static <T> T decode(byte[] bytes, int magic, int newestVersion, Reader<T> fields) throws FormatException {
        if (bytes.length < FRAME_BYTES) {
            throw FormatException.damaged("it is cut short");
        }
        int end = bytes.length - Integer.BYTES;
        var checksum = new CRC32C();
        checksum.update(bytes, 0, end);
        if ((int) checksum.getValue() != ByteBuffer.wrap(bytes).getInt(end)) {
            throw FormatException.damaged("its checksum is wrong");
        }
        var in = new Decoder(ByteBuffer.wrap(bytes, 0, end));
        if (in.int32() != magic) {
            throw FormatException.damaged("it holds something else");
        }
        int version = in.int32();
        if (version > newestVersion) {
            throw FormatException.newer("format version " + version + "; this one reads up to " + newestVersion);
        }
        T value;
        try {
            value = fields.read(in);
        } catch (RuntimeException impossible) {
            // A constructor has refused a value.
            FormatException damaged = FormatException.damaged("a field has an impossible value");
            damaged.initCause(impossible);
            throw damaged;
        }
        if (in.buffer.hasRemaining()) {
            throw FormatException.damaged("it has bytes left over");
        }
        return value;
    }

    public int int32() throws FormatException {
        return need(Integer.BYTES).getInt();
    }

    public long int64() throws FormatException {
        return need(Long.BYTES).getLong();
    }

    public boolean bool() throws FormatException {
        return need(1).get() != 0;
    }

    public Uuid uuid() throws FormatException {
        return new Uuid(int64(), int64());
    }

    public PartitionId partition() throws FormatException {
        return new PartitionId(uuid(), int32());
    }

    public String string() throws FormatException {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public byte[] bytes() throws FormatException {
        byte[] bytes = new byte[length()];
        buffer.get(bytes);
        return bytes;
    }

    /** The choice whose place in the list was written. */
    <T> T oneOf(List<T> choices) throws FormatException {
        int place = int32();
        if (place < 0 || place >= choices.size()) {
            throw FormatException.newer("choice " + place + " is unknown to this one");
        }
        return choices.get(place);
    }

    public <T> List<T> list(Reader<T> element) throws FormatException {
        List<T> values = new ArrayList<>();
        for (int left = length(); left > 0; left--) {
            values.add(element.read(this));
        }
        return List.copyOf(values);
    }

    <T> @Nullable T optional(Reader<T> reader) throws FormatException {
        return bool() ? reader.read(this) : null;
    }

    List<Integer> ints() throws FormatException {
        return list(Decoder::int32);
    }

    public <V> Map<String, V> map(Reader<V> value) throws FormatException {
        Map<String, V> values = new TreeMap<>();
        for (int left = length(); left > 0; left--) {
            values.put(string(), value.read(this));
        }
        return values;
    }

    public Map<String, String> strings() throws FormatException {
        return map(Decoder::string);
    }

    /** Every element takes at least a byte, which bounds what a length can make this allocate. */
    private int length() throws FormatException {
        int length = int32();
        need(length);
        return length;
    }

    private ByteBuffer need(int sizeBytes) throws FormatException {
        if (sizeBytes < 0 || buffer.remaining() < sizeBytes) {
            throw FormatException.damaged("a field runs past its end");
        }
        return buffer;
    }
}
