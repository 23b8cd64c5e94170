package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.BufferSupplier;

/**
 * Checks every byte of a produced batch, so that no consumer ever meets one that it cannot read. Checking an
 * uncompressed batch allocates nothing. An instance belongs to one thread.
 */
public final class BatchChecker {
    private static final int WINDOW_BYTES = 16 * 1024;

    private final PlainInput plain = new PlainInput();
    private final RecordScan scan = new RecordScan();
    private final byte[] window = new byte[WINDOW_BYTES];
    private final BufferSupplier codecBuffers = BufferSupplier.create();
    private long inflatedBytes;

    /**
     * Checks the batch at {@code at}, whose {@link BatchEnvelope} has passed, and corrects its header's timestamp.
     *
     * @return whether it can be stored as it is; if not, it must go through {@link BatchRewriter}
     * @throws InflationLimit if it decompresses to more than the limit
     * @throws Refusal if it breaks the format or the rules
     */
    public boolean check(ByteBuf buffer, int at, BatchRules rules, long nowMs, long inflationLimitBytes) {
        inflatedBytes = 0;
        checkHeader(buffer, at, rules);
        scanRecords(buffer, at, rules, nowMs, inflationLimitBytes);

        boolean logAppendTime = rules.timestamps().logAppendTime();
        long timestampMs = logAppendTime ? nowMs : scan.maxTimestampMs();
        // Some clients leave the header's timestamp unset, and lookups by time depend on it.
        if (Batch.maxTimestamp(buffer, at) != timestampMs || Batch.hasLogAppendTime(buffer, at) != logAppendTime) {
            Batch.stamp(buffer, at, timestampMs, logAppendTime);
        }
        Compression wanted = rules.compression();
        return scan.numberedInOrder() && (wanted == null || wanted.type().id == Batch.codec(buffer, at));
    }

    /** How many bytes the last check decompressed, whether or not it passed. */
    public long inflatedBytes() {
        return inflatedBytes;
    }

    private static void checkHeader(ByteBuf buffer, int at, BatchRules rules) {
        if (Batch.baseOffset(buffer, at) != 0) {
            throw RecordInput.malformed("its base offset is not 0");
        }
        checkSize(Batch.sizeBytes(buffer, at), rules);
        if (Batch.sizeBytes(buffer, at) < Batch.HEADER_BYTES || !Batch.checksumMatchesUnshared(buffer, at)) {
            throw new Refusal(
                    Errors.CORRUPT_MESSAGE, "The batch's checksum does not match its contents. Send it again.");
        }
        int count = Batch.recordCount(buffer, at);
        if (count <= 0 || Batch.lastOffsetDelta(buffer, at) != count - 1) {
            throw RecordInput.malformed("its record count is not positive or does not match its offsets");
        }
        if (Batch.producerId(buffer, at) >= 0 && Batch.baseSequence(buffer, at) < 0) {
            throw RecordInput.malformed("it has a producer id but no sequence number");
        }
        if (Batch.isControl(buffer, at) || Batch.hasDeleteHorizon(buffer, at)) {
            throw RecordInput.malformed("it has a flag that only the broker may set");
        }
        if (Batch.hasLogAppendTime(buffer, at) && rules.timestamps().logAppendTime()) {
            throw new InvalidRecords(IntStream.range(0, Math.min(count, RecordScan.MAX_FAULTS))
                    .mapToObj(index -> new InvalidRecords.Fault(
                            index,
                            Errors.INVALID_TIMESTAMP,
                            "Only the broker may mark a batch as LogAppendTime. Send CreateTime."))
                    .toList());
        }
    }

    static void checkSize(int sizeBytes, BatchRules rules) {
        if (sizeBytes > rules.maxBatchBytes()) {
            throw new Refusal(
                    Errors.MESSAGE_TOO_LARGE,
                    "The batch has " + sizeBytes + " bytes and the topic allows " + rules.maxBatchBytes()
                            + ". Send smaller batches, or raise max.message.bytes on the topic.");
        }
    }

    private void scanRecords(ByteBuf buffer, int at, BatchRules rules, long nowMs, long inflationLimitBytes) {
        int count = Batch.recordCount(buffer, at);
        long baseTimestampMs = Batch.baseTimestamp(buffer, at);
        int start = at + Batch.HEADER_BYTES;
        int end = at + Batch.sizeBytes(buffer, at);
        CompressionType codec = CompressionType.forId(Batch.codec(buffer, at));
        if (codec == CompressionType.NONE) {
            plain.point(buffer, start, end);
            try {
                scan.run(plain, count, baseTimestampMs, rules, nowMs);
            } finally {
                plain.forget();
            }
            return;
        }
        ByteBuffer compressed = buffer.nioBuffer(start, end - start);
        try (var input = new InflatingInput(codec, compressed, inflationLimitBytes, window, codecBuffers)) {
            try {
                scan.run(input, count, baseTimestampMs, rules, nowMs);
            } finally {
                inflatedBytes = input.position();
            }
        }
    }
}
