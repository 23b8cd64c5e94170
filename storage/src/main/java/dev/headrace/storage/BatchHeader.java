package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.jspecify.annotations.Nullable;

/** What storage needs to know of a batch, so that it reads the bytes once. */
record BatchHeader(
        long baseOffset,
        long endOffset,
        int sizeBytes,
        int leaderEpoch,
        int checksum,
        long maxTimestamp,
        int recordCount,

        boolean control,
        @Nullable Sequenced sequenced) {

    /** The batch's place among those of an idempotent producer. */
    record Sequenced(long producerId, short epoch, int baseSequence, int lastSequence, boolean transactional) {}

    static BatchHeader of(ByteBuf buffer, int at) {
        long producerId = Batch.producerId(buffer, at);
        Sequenced sequenced = producerId < 0 || Batch.isControl(buffer, at)
                ? null
                : new Sequenced(
                        producerId,
                        Batch.producerEpoch(buffer, at),
                        Batch.baseSequence(buffer, at),
                        Batch.lastSequence(buffer, at),
                        Batch.isTransactional(buffer, at));
        return new BatchHeader(
                Batch.baseOffset(buffer, at),
                Batch.endOffset(buffer, at),
                Batch.sizeBytes(buffer, at),
                Batch.leaderEpoch(buffer, at),
                buffer.getInt(at + DefaultRecordBatch.CRC_OFFSET),
                Batch.maxTimestamp(buffer, at),
                Batch.recordCount(buffer, at),
                Batch.isControl(buffer, at),
                sequenced);
    }

    /** Whether it is part of a transaction, or ends one. */
    boolean isTransactional() {
        return control || (sequenced != null && sequenced.transactional());
    }

    /** Whether compaction has removed any of its records. */
    boolean isSparse() {
        return recordCount < endOffset - baseOffset;
    }

    /** Compaction leaves a batch without records where readers need its last offset. */
    boolean isEmpty() {
        return recordCount == 0;
    }
}
