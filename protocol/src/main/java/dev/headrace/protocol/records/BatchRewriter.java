package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;

/** Encodes a checked batch again, in the topic's codec and with its records numbered in order. It is slow. */
public final class BatchRewriter {
    private BatchRewriter() {}

    /** Returns a new buffer, which the caller releases. */
    public static ByteBuf rewrite(ByteBuf buffer, int at, BatchRules rules) {
        ByteBuffer bytes = buffer.nioBuffer(at, Batch.sizeBytes(buffer, at));
        RecordBatch source =
                MemoryRecords.readableRecords(bytes).batchIterator().next();
        Compression compression = Objects.requireNonNullElseGet(
                rules.compression(),
                () -> Compression.of(source.compressionType()).build());
        MemoryRecords rewritten;
        try (CloseableIterator<Record> records = source.streamingIterator(BufferSupplier.NO_CACHING);
                MemoryRecordsBuilder builder = builderLike(source, compression)) {
            while (records.hasNext()) {
                Record record = records.next();
                builder.append(record.timestamp(), record.key(), record.value(), record.headers());
            }
            rewritten = builder.build();
        } catch (IllegalArgumentException unwritable) {
            // The writer is stricter than the reader, for example about negative timestamps.
            throw RecordInput.malformed("it cannot be encoded again (" + unwritable.getMessage() + ")");
        }
        BatchChecker.checkSize(rewritten.sizeInBytes(), rules);
        return ByteBufAllocator.DEFAULT.directBuffer(rewritten.sizeInBytes()).writeBytes(rewritten.buffer());
    }

    private static MemoryRecordsBuilder builderLike(RecordBatch source, Compression compression) {
        return MemoryRecords.builder(
                ByteBuffer.allocate(source.sizeInBytes()),
                Batch.MAGIC,
                compression,
                source.timestampType(),
                0,
                source.maxTimestamp(),
                source.producerId(),
                source.producerEpoch(),
                source.baseSequence(),
                source.isTransactional(),
                RecordBatch.NO_PARTITION_LEADER_EPOCH);
    }
}
