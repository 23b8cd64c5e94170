package dev.headrace.cli.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cli.terminal.Bytes;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.StoreInspector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Prints the batches of one log. JSON has every byte; the text form cuts long values short.
 *
 * @param fromOffset the first record to print; a batch's header is always printed
 */
record BatchPrinter(
        Terminal terminal, boolean json, @Nullable String topic, PartitionId id, long fromOffset)
        implements StoreInspector.BatchConsumer {

    @Override
    public boolean accept(RecordBatch batch, Path file, long position) throws IOException {
        var records = new ArrayList<Record>();
        Marker marker = null;
        try {
            if (batch.isControlBatch()) {
                marker = Marker.read(batch);
            } else if (fromOffset <= batch.lastOffset()) {
                batch.forEach(records::add);
                records.removeIf(record -> record.offset() < fromOffset);
            }
        } catch (KafkaException e) {
            throw new IOException(
                    file + " at byte " + position + ": the records cannot be decoded: " + e.getMessage(), e);
        }
        if (json) {
            printJson(batch, marker, records, file, position);
        } else {
            printText(batch, marker, records, file, position);
        }
        return true;
    }

    private void printJson(RecordBatch batch, @Nullable Marker marker, List<Record> records, Path file, long position) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("topic", topic);
        fields.put("id", id.topicId().toString());
        fields.put("partition", id.index());
        fields.put("firstOffset", batch.baseOffset());
        fields.put("lastOffset", batch.lastOffset());
        fields.put("leaderEpoch", batch.partitionLeaderEpoch());
        fields.put("producerId", batch.producerId());
        fields.put("producerEpoch", batch.producerEpoch());
        fields.put("firstSequence", batch.baseSequence());
        fields.put("transactional", batch.isTransactional());
        fields.put("marker", marker == null ? null : outcomeOf(marker));
        fields.put("coordinatorEpoch", marker == null ? null : marker.coordinatorEpoch());
        fields.put("compression", batch.compressionType().name);
        fields.put("file", file.toString());
        fields.put("position", position);
        fields.put("sizeBytes", batch.sizeInBytes());
        fields.put("records", records.stream().map(BatchPrinter::fieldsOf).toList());
        Json.print(terminal, fields);
    }

    private static Map<String, @Nullable Object> fieldsOf(Record record) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("offset", record.offset());
        fields.put("timestampMs", record.timestamp());
        Bytes.putRecord(fields, bytes(record.key()), bytes(record.value()), List.of(record.headers()));
        return fields;
    }

    private void printText(RecordBatch batch, @Nullable Marker marker, List<Record> records, Path file, long position) {
        terminal.println("batch partition=" + id.index() + " offsets=" + batch.baseOffset() + ".." + batch.lastOffset()
                + " epoch=" + batch.partitionLeaderEpoch() + " producer=" + batch.producerId() + " sequence="
                + batch.baseSequence() + " compression=" + batch.compressionType().name + " bytes="
                + batch.sizeInBytes()
                + " file=" + file.getFileName() + " position=" + position
                + (batch.isTransactional() ? " transactional producerEpoch=" + batch.producerEpoch() : ""));
        if (marker != null) {
            terminal.println("  offset=" + batch.baseOffset() + " time=" + Instant.ofEpochMilli(batch.maxTimestamp())
                    + " marker=" + outcomeOf(marker) + " coordinatorEpoch=" + marker.coordinatorEpoch());
        }
        for (Record record : records) {
            var line = new StringBuilder(
                    "  offset=" + record.offset() + " time=" + Instant.ofEpochMilli(record.timestamp()) + " key="
                            + quote(bytes(record.key())) + " value=" + quote(bytes(record.value())));
            for (Header header : record.headers()) {
                line.append(" header=")
                        .append(Text.quote(header.key()))
                        .append(':')
                        .append(quote(header.value()));
            }
            terminal.println(line.toString());
        }
    }

    private static String outcomeOf(Marker marker) {
        return marker.commit() ? "commit" : "abort";
    }

    private static String quote(byte @Nullable [] bytes) {
        return Text.quote(bytes == null ? null : new String(bytes, UTF_8));
    }

    private static byte @Nullable [] bytes(@Nullable ByteBuffer buffer) {
        if (buffer == null) {
            return null;
        }
        byte[] copy = new byte[buffer.remaining()];
        buffer.duplicate().get(copy);
        return copy;
    }
}
