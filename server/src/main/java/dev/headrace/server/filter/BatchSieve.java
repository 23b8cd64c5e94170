package dev.headrace.server.filter;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.server.filter.RecordFilter.Verdict;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the records that do not match out of batches. The others keep their bytes, and the batch its base offset and
 * time, producer and epoch, as after compaction. One thread uses it, for batch after batch.
 */
final class BatchSieve implements AutoCloseable {
    /** Less is sent uncompressed, since starting a codec would cost more than it saves. */
    private static final int MIN_COMPRESSED_BYTES = 2048;

    /** Of a compressed batch, no more than this and one record are held uncompressed. */
    private static final int MAX_PLAIN_BYTES = 256 * 1024;

    private final ActiveView view;
    private final RecordFilter filter;
    private final int partition;
    private final Budget budget;
    private final RecordCursor record = new RecordCursor();

    private final ByteBuf plain = Unpooled.buffer();
    private @Nullable Packing packing;
    private int kept;
    private long maxTimestampMs;

    private record Packing(ByteBufferOutputStream packed, OutputStream codec) {}

    BatchSieve(ActiveView view, int partition, Budget budget) {
        this.view = view;
        this.filter = view.filter();
        this.partition = partition;
        this.budget = budget;
    }

    /**
     * Appends the matches from an offset on as one batch, or nothing if there are none.
     *
     * @return the offset up to which it judged: the batch's end, unless the budget ran out after at least one record
     */
    long sift(ByteBuf batches, int at, long fromOffset, ByteBuf out) throws IOException {
        long endOffset = judge(batches, at, fromOffset);
        Packing begun = packing;
        int start = out.writerIndex();
        if (kept > 0 && kept == Batch.recordCount(batches, at)) {
            out.writeBytes(batches, at, Batch.sizeBytes(batches, at));
        } else if (kept > 0) {
            out.writeBytes(batches, at, Batch.HEADER_BYTES);
            if (begun == null && (Batch.codec(batches, at) == 0 || plain.readableBytes() < MIN_COMPRESSED_BYTES)) {
                Batch.clearCodec(out, start);
                out.writeBytes(plain);
            } else {
                Packing whole = pack(Batch.codec(batches, at));
                endPacking();
                out.writeBytes(whole.packed().buffer().flip());
            }
            Batch.resize(out, start, out.writerIndex() - start, kept);
            Batch.endAt(out, start, endOffset);
        }
        if (kept > 0) {
            // The source's may be the time of a record that the reader is not to see.
            Batch.stamp(out, start, maxTimestampMs, Batch.hasLogAppendTime(batches, at));
        }
        endPacking();
        return endOffset;
    }

    private long judge(ByteBuf batches, int at, long fromOffset) throws IOException {
        int codec = Batch.codec(batches, at);
        long endOffset = Batch.endOffset(batches, at);
        long inflatedBytes = 0;
        int judged = 0;
        plain.clear();
        kept = 0;
        maxTimestampMs = -1;
        for (record.open(batches, at); record.next(); ) {
            inflatedBytes += codec == 0 ? 0 : record.sizeBytes();
            if (record.offset() < fromOffset) {
                continue;
            }
            if (judged > 0 && !budget.allowsRecord()) {
                endOffset = record.offset();
                break;
            }
            judged++;
            Verdict verdict = filter.test(record, partition, budget);
            if (verdict == Verdict.MATCH) {
                keep(codec);
            } else if (verdict != Verdict.MISMATCH) {
                view.failed(verdict, partition, record);
            }
        }
        budget.spendBytes(inflatedBytes);
        view.counts().judged.add(judged);
        view.counts().matched.add(kept);
        return endOffset;
    }

    private void keep(int codec) throws IOException {
        kept++;
        maxTimestampMs = Math.max(maxTimestampMs, record.timestampMs());
        if (codec != 0 && plain.readableBytes() + record.sizeBytes() > MAX_PLAIN_BYTES) {
            pack(codec).codec().write(record.bytes(), record.start(), record.sizeBytes());
        } else {
            plain.writeBytes(record.bytes(), record.start(), record.sizeBytes());
        }
    }

    /** Moves what is held uncompressed into the codec. */
    private Packing pack(int codec) throws IOException {
        if (packing == null) {
            var packed = new ByteBufferOutputStream(ByteBuffer.allocate(MIN_COMPRESSED_BYTES));
            packing = new Packing(
                    packed, Compression.of(CompressionType.forId(codec)).build().wrapForOutput(packed, Batch.MAGIC));
        }
        plain.readBytes(packing.codec(), plain.readableBytes()).clear();
        return packing;
    }

    private void endPacking() throws IOException {
        Packing open = packing;
        packing = null;
        if (open != null) {
            open.codec().close();
        }
    }

    @Override
    public void close() throws IOException {
        try (record) {
            endPacking();
        }
    }
}
