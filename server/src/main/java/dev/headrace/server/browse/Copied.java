package dev.headrace.server.browse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.records.RecordCursor;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record that a search has found, cut to the size that was asked for. */
record Copied(
        int partition, long offset, long timestampMs, Field key, Field value, List<Header> headers, int headerCount) {
    private static final int MAX_HEADERS = 100;
    /** About what its numbers and names take in JSON. */
    private static final int OVERHEAD_BYTES = 100;

    /** The first bytes of a field, and the size of the whole, which is negative if it is null. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Field(byte[] head, int sizeBytes) {
        static Field of(byte[] bytes, int at, int length, int maxBytes) {
            return new Field(Arrays.copyOfRange(bytes, at, at + Math.max(0, Math.min(length, maxBytes))), length);
        }

        RecordCalls.@Nullable Shown shown() {
            if (sizeBytes < 0) {
                return null;
            }
            boolean cut = head.length < sizeBytes;
            CharBuffer text = CharBuffer.allocate(head.length);
            // A cut may fall within a character, which is then left out.
            boolean readable = !UTF_8.newDecoder()
                            .decode(ByteBuffer.wrap(head), text, !cut)
                            .isError()
                    && text.flip()
                            .chars()
                            .allMatch(c -> !Character.isISOControl(c) || c == '\t' || c == '\n' || c == '\r');
            return readable
                    ? new RecordCalls.Shown(text.toString(), null, sizeBytes, cut)
                    : new RecordCalls.Shown(null, Base64.getEncoder().encodeToString(head), sizeBytes, cut);
        }

        void write(Encoder out) {
            out.bytes(head).int32(sizeBytes);
        }

        static Field read(Decoder in) throws FormatException {
            return new Field(in.bytes(), in.int32());
        }
    }

    record Header(Field name, Field value) {}

    static Copied of(RecordCursor record, int partition, int maxFieldBytes) {
        byte[] bytes = record.bytes();
        var headers = new ArrayList<Header>();
        int room = maxFieldBytes;
        while (headers.size() < MAX_HEADERS && record.nextHeader() && record.headerNameLength() <= room) {
            Field name = Field.of(bytes, record.headerNameAt(), record.headerNameLength(), room);
            Field value =
                    Field.of(bytes, record.headerValueAt(), record.headerValueLength(), room - name.head().length);
            room -= name.head().length + value.head().length;
            headers.add(new Header(name, value));
        }
        return new Copied(
                partition,
                record.offset(),
                record.timestampMs(),
                Field.of(bytes, record.keyAt(), record.keyLength(), maxFieldBytes),
                Field.of(bytes, record.valueAt(), record.valueLength(), maxFieldBytes),
                headers,
                record.headerCount());
    }

    int sizeBytes() {
        return OVERHEAD_BYTES
                + key.head().length
                + value.head().length
                + headers.stream()
                        .mapToInt(each -> OVERHEAD_BYTES
                                + each.name().head().length
                                + each.value().head().length)
                        .sum();
    }

    RecordCalls.Match shown() {
        return new RecordCalls.Match(
                partition,
                offset,
                timestampMs,
                key.shown(),
                value.shown(),
                headers.stream()
                        .map(each -> new RecordCalls.ShownHeader(
                                new String(each.name().head(), UTF_8),
                                each.value().shown()))
                        .toList(),
                headerCount);
    }

    void write(Encoder out) {
        out.int32(partition).int64(offset).int64(timestampMs);
        key.write(out);
        value.write(out);
        out.list(headers, (same, header) -> {
            header.name().write(same);
            header.value().write(same);
        });
        out.int32(headerCount);
    }

    static Copied read(Decoder in) throws FormatException {
        return new Copied(
                in.int32(),
                in.int64(),
                in.int64(),
                Field.read(in),
                Field.read(in),
                in.list(header -> new Header(Field.read(header), Field.read(header))),
                in.int32());
    }
}
