package dev.headrace.systemtests.faults;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;

/** Batches with a sound header and checksum, so that the broker has to look at what is inside. */
final class BadBatches {
    private static final int LENGTH_AT = 8;
    private static final int CRC_AT = 17;
    private static final int ATTRIBUTES_AT = 21;

    private BadBatches() {}

    /** Well-formed records of a mebibyte of zeros each. */
    static MemoryRecords zeros(CompressionType codec, int recordCount) {
        byte[] value = new byte[1 << 20];
        try (var builder = MemoryRecords.builder(
                ByteBuffer.allocate(1 << 20), Compression.of(codec).build(), TimestampType.CREATE_TIME, 0)) {
            for (int i = 0; i < recordCount; i++) {
                builder.append(1L, null, value);
            }
            return builder.build();
        }
    }

    /** One record that gives its own length, and its value's, as nearly 2 GiB, and then ends. */
    static MemoryRecords hugeClaim(CompressionType codec) {
        var compressed = new ByteBufferOutputStream(256);
        try (OutputStream out = Compression.of(codec).build().wrapForOutput(compressed, RecordBatch.MAGIC_VALUE_V2)) {
            out.write(HexFormat.of().parseHex("e0ffffff0f" + "000000" + "01" + "ccffffff0f" + "00".repeat(16)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] bytes = new byte[compressed.position()];
        compressed.buffer().get(0, bytes);
        return around(codec, bytes);
    }

    /** A batch that claims one record, with these bytes in the place of its records. */
    static MemoryRecords around(CompressionType codec, byte[] records) {
        byte[] header = new byte[DefaultRecordBatch.RECORD_BATCH_OVERHEAD];
        Requests.batchOf("any").buffer().get(header);
        byte[] bytes = Arrays.copyOf(header, header.length + records.length);
        ByteBuffer batch = ByteBuffer.wrap(bytes)
                .put(header.length, records)
                .putInt(LENGTH_AT, bytes.length - LENGTH_AT - Integer.BYTES)
                .putShort(ATTRIBUTES_AT, codec.id);
        var crc = new CRC32C();
        crc.update(bytes, ATTRIBUTES_AT, bytes.length - ATTRIBUTES_AT);
        return MemoryRecords.readableRecords(batch.putInt(CRC_AT, (int) crc.getValue()));
    }
}
