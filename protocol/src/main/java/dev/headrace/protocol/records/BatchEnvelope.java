package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.LegacyRecord;

/** The checks that make a Produce request's bytes for one partition exactly one batch with a readable header. */
public final class BatchEnvelope {
    private static final short FIRST_VERSION_WITH_ZSTD = 7;
    private static final int MIN_BYTES_OF_ANY_FORMAT = Batch.PREFIX_BYTES + LegacyRecord.RECORD_OVERHEAD_V0;

    private BatchEnvelope() {}

    public static void check(ByteBuf buffer, int at, int length, short produceVersion) {
        if (!holdsBatch(buffer, at, length)) {
            throw RecordInput.malformed("the request has no whole batch for this partition");
        }
        if (Batch.magic(buffer, at) != Batch.MAGIC) {
            throw new Refusal(
                    Errors.INVALID_RECORD, "The records are in a format from before Kafka 0.11. Upgrade the client.");
        }
        int sizeBytes = Batch.sizeBytes(buffer, at);
        if (sizeBytes < Batch.HEADER_BYTES) {
            throw corrupt("it is shorter than a batch header");
        }
        int codec = Batch.codec(buffer, at);
        if (codec > CompressionType.ZSTD.id) {
            throw RecordInput.malformed("it names compression codec " + codec + ", which does not exist");
        }
        if (codec == CompressionType.ZSTD.id && produceVersion < FIRST_VERSION_WITH_ZSTD) {
            throw new Refusal(
                    Errors.UNSUPPORTED_COMPRESSION_TYPE,
                    "zstd needs version 7 of Produce or later. Upgrade the client or choose another codec.");
        }
        // Kafka drops a partial second batch and acknowledges the request. That would lose records in silence.
        if (sizeBytes != length) {
            throw RecordInput.malformed("the request has more than one batch for this partition");
        }
    }

    private static boolean holdsBatch(ByteBuf buffer, int at, int length) {
        if (length < Batch.PREFIX_BYTES) {
            return false;
        }
        int sizeBytes = Batch.sizeBytes(buffer, at);
        if (sizeBytes < MIN_BYTES_OF_ANY_FORMAT) {
            throw corrupt("its length is impossible");
        }
        if (length >= MIN_BYTES_OF_ANY_FORMAT
                && (Batch.magic(buffer, at) < 0 || Batch.magic(buffer, at) > Batch.MAGIC)) {
            throw corrupt("its format version is unknown");
        }
        return sizeBytes <= length;
    }

    private static Refusal corrupt(String cause) {
        return new Refusal(Errors.CORRUPT_MESSAGE, "The batch is corrupt: " + cause + ". Send it again.");
    }
}
