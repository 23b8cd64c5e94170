package dev.headrace.server.network;

import dev.headrace.protocol.Batches;
import java.nio.ByteBuffer;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Requests of any API, made from its schema, with something in every field and every array. */
final class SampleRequests {
    private SampleRequests() {}

    static ApiMessage of(ApiKeys key, short version) {
        Struct struct = fill(key.messageType.requestSchemas()[version]);
        ByteBuffer bytes = ByteBuffer.allocate(struct.sizeOf());
        struct.writeTo(bytes);
        ApiMessage request = key.messageType.newRequest();
        request.read(new ByteBufferAccessor(bytes.flip()), version);
        return request;
    }

    private static Struct fill(Schema schema) {
        var struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            struct.set(field, valueOf(field.def.type));
        }
        return struct;
    }

    private static Object valueOf(Type type) {
        if (type instanceof Schema schema) {
            return fill(schema);
        }
        if (type instanceof TaggedFields) {
            return new TreeMap<Integer, Object>();
        }
        if (type.isArray()) {
            return new Object[] {valueOf(type.arrayElementType().orElseThrow())};
        }
        return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
            case "BOOLEAN" -> true;
            case "INT8" -> (byte) 1;
            case "INT16" -> (short) 1;
            case "UINT16", "INT32" -> 1;
            case "INT64" -> 1L;
            case "FLOAT64" -> 1.0;
            case "UUID" -> new Uuid(1, 2);
            case "STRING" -> "name";
            case "BYTES" -> ByteBuffer.allocate(2);
            case "RECORDS" -> MemoryRecords.withRecords(Compression.NONE, Batches.records("value"));
            default -> throw new AssertionError("There is no sample of a " + type);
        };
    }
}
