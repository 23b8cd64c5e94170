package dev.headrace.server.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cel.common.values.NullValue;
import dev.cel.runtime.CelVariableResolver;
import dev.headrace.protocol.records.RecordCursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One record, as an expression sees it. Each part is decoded when it is first used. */
final class Variables implements CelVariableResolver {
    static final String KEY = "key";
    static final String HEADERS = "headers";
    static final String TIMESTAMP = "timestamp";
    static final String PARTITION = "partition";
    static final String VALUE = "value";

    private final RecordCursor record;
    private final int partition;
    private final @Nullable Set<String> fields;
    private @Nullable Object key;
    private @Nullable Map<String, Object> headers;
    private @Nullable Object value;
    private @Nullable UncheckedIOException notJson;

    /** {@code fields} are the only ones of the value that will be used, or null. */
    Variables(RecordCursor record, int partition, @Nullable Set<String> fields) {
        this.record = record;
        this.partition = partition;
        this.fields = fields;
    }

    @Override
    public Optional<Object> find(String name) {
        return switch (name) {
            case KEY -> Optional.of(key());
            case HEADERS -> Optional.of(headers());
            case TIMESTAMP -> Optional.of(record.timestampMs());
            case PARTITION -> Optional.of((long) partition);
            case VALUE -> Optional.of(value());
            default -> Optional.empty();
        };
    }

    private Object key() {
        if (key == null) {
            key = text(record.keyAt(), record.keyLength());
        }
        return key;
    }

    private Map<String, Object> headers() {
        if (headers == null) {
            headers = new LinkedHashMap<>();
            for (int count = 1; record.nextHeader(); count++) {
                if (count > JsonValue.MAX_PARTS) {
                    throw new TooCostly();
                }
                headers.put(
                        new String(record.bytes(), record.headerNameAt(), record.headerNameLength(), UTF_8),
                        text(record.headerValueAt(), record.headerValueLength()));
            }
        }
        return headers;
    }

    private Object text(int at, int length) {
        return length == RecordCursor.NULL ? NullValue.NULL_VALUE : new String(record.bytes(), at, length, UTF_8);
    }

    private Object value() {
        if (notJson != null) {
            throw notJson;
        }
        if (value == null) {
            try {
                value = record.valueLength() == RecordCursor.NULL
                        ? NullValue.NULL_VALUE
                        : JsonValue.parse(record.bytes(), record.valueAt(), record.valueLength(), fields);
            } catch (IOException e) {
                notJson = new UncheckedIOException(e);
                throw notJson;
            }
        }
        return value;
    }
}
