package dev.headrace.coordinator.records;

import dev.headrace.coordinator.runtime.UnreadableRecordException;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * How one type of record is stored. A key is the type, the group's id and the type's own fields; a value is a version
 * and fields. Compaction compares keys as bytes, so the key of a type can never change: a new shape needs a new type.
 *
 * @param type far from Kafka's own types, so that a tool that parses Kafka's format sees unknown records, not wrong ones
 * @param reader gets the group's id
 */
public record RecordForm<R extends GroupRecord>(
        int type, Class<R> recordClass, BiConsumer<R, Out> writer, BiFunction<String, In, R> reader) {

    private static final int VALUE_VERSION = 0;

    /** A record that is being written. */
    public static final class Out {
        private final FieldWriter key = new FieldWriter();
        private @Nullable ByteBuffer value;

        /** For the fields that follow the group's id. */
        public FieldWriter key() {
            return key;
        }

        public <V> void value(@Nullable V content, BiConsumer<FieldWriter, V> fields) {
            if (content != null) {
                var out = new FieldWriter().int16(VALUE_VERSION);
                fields.accept(out, content);
                value = out.finish();
            }
        }
    }

    /** A record that is being read. */
    public static final class In {
        private final FieldReader key;
        private final @Nullable ByteBuffer value;

        In(FieldReader key, @Nullable ByteBuffer value) {
            this.key = key;
            this.value = value;
        }

        /** For the fields that follow the group's id. */
        public FieldReader key() {
            return key;
        }

        public <V> @Nullable V value(Function<FieldReader, V> fields) {
            if (value == null) {
                return null;
            }
            var in = new FieldReader(value);
            int version = in.int16();
            if (version != VALUE_VERSION) {
                throw new UnreadableRecordException("has the unknown version " + version);
            }
            V content = fields.apply(in);
            in.requireEnd();
            return content;
        }
    }

    SimpleRecord encode(GroupRecord record, long timestampMs) {
        var out = new Out();
        out.key.int16(type).text(record.groupId());
        writer.accept(recordClass.cast(record), out);
        return new SimpleRecord(timestampMs, out.key.finish(), out.value, Record.EMPTY_HEADERS);
    }
}
