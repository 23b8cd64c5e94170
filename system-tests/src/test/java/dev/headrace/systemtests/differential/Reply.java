package dev.headrace.systemtests.differential;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Every field of a reply as JSON, with fetched records decoded. */
record Reply(ObjectNode json) {
    static final String OUTCOME = "outcome";
    static final String CLOSED = "connection closed";

    /** What happened in place of a reply. */
    static Reply outcome(String what) {
        return new Reply(JsonNodeFactory.instance.objectNode().put(OUTCOME, what));
    }

    static Reply of(ApiMessage message, int version) {
        ObjectNode json = toJson(message, (short) version);
        if (message instanceof FetchResponseData fetched) {
            for (int t = 0; t < fetched.responses().size(); t++) {
                var partitions = fetched.responses().get(t).partitions();
                for (int p = 0; p < partitions.size(); p++) {
                    var partition = (ObjectNode) json.at("/responses/" + t + "/partitions/" + p);
                    if (partitions.get(p).records() instanceof MemoryRecords records) {
                        partition.remove("records");
                        decode(records, partition);
                    }
                }
            }
        }
        return new Reply(json);
    }

    /** Whether there was a reply, with no error at any level. */
    boolean succeeded() {
        return !json.has(OUTCOME)
                && Stream.of("errorCode", "partitionErrorCode")
                        .flatMap(name -> json.findValues(name).stream())
                        .allMatch(code -> code.asInt() == 0);
    }

    String text(String pointer) {
        return json.at(pointer).asText();
    }

    long number(String pointer) {
        if (!json.at(pointer).isNumber()) {
            throw new AssertionError("No number at " + pointer + " in " + json);
        }
        return json.at(pointer).asLong();
    }

    private static ObjectNode toJson(ApiMessage message, short version) {
        try {
            return (ObjectNode) Class.forName(message.getClass().getName() + "JsonConverter")
                    .getMethod("write", message.getClass(), short.class)
                    .invoke(null, message, version);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot convert " + message, e);
        }
    }

    private static void decode(MemoryRecords records, ObjectNode partition) {
        partition.put("bytesOfPartialBatch", records.sizeInBytes() - records.validBytes());
        ArrayNode batches = partition.putArray("batches");
        for (RecordBatch batch : records.batches()) {
            ArrayNode decoded = batches.addObject()
                    .put("baseOffset", batch.baseOffset())
                    .put("lastOffset", batch.lastOffset())
                    .put("leaderEpoch", batch.partitionLeaderEpoch())
                    .put("magic", batch.magic())
                    .put("checksumValid", batch.isValid())
                    .put("codec", batch.compressionType().name)
                    .put("timestampType", batch.timestampType().name)
                    .put("maxTimestamp", batch.maxTimestamp())
                    .put("producerId", batch.producerId())
                    .put("producerEpoch", batch.producerEpoch())
                    .put("baseSequence", batch.baseSequence())
                    .put("transactional", batch.isTransactional())
                    .put("control", batch.isControlBatch())
                    .putArray("records");
            batch.forEach(record -> decode(record, decoded.addObject()));
        }
    }

    private static void decode(Record record, ObjectNode json) {
        ArrayNode headers = json.put("offset", record.offset())
                .put("timestamp", record.timestamp())
                .put("key", bytes(record.key()))
                .put("value", bytes(record.value()))
                .putArray("headers");
        for (Header header : record.headers()) {
            headers.addObject().put("key", header.key()).put("value", header.value());
        }
    }

    private static String bytes(ByteBuffer buffer) {
        return buffer == null
                ? null
                : StandardCharsets.ISO_8859_1.decode(buffer).toString();
    }
}
