package dev.headrace.server.filter;

import dev.headrace.protocol.Batch;
import dev.headrace.storage.AbortedBatches;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TagCandidates;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * The records of a view from one offset on, as far as they have been looked for. It grows as the log does, so a long poll
 * judges each record once. They are on the heap, with nothing to release. One thread has it at a time.
 */
public final class Matches {
    private final ViewPartition partition;
    private final long startOffset;
    private final Budget budget;
    private final ByteBuf batches = Unpooled.buffer(0);

    /** Everything below it has been judged. */
    private long reachedOffset;

    private long lastBatchEndOffset;
    private boolean stopped;
    private boolean overflowed;

    public Matches(ViewPartition partition, long startOffset, Budget budget) {
        this.partition = partition;
        this.startOffset = startOffset;
        this.budget = budget;
        this.reachedOffset = startOffset;
        this.lastBatchEndOffset = startOffset;
    }

    public long reachedOffset() {
        return reachedOffset;
    }

    public int sizeBytes() {
        return batches.writerIndex();
    }

    /** Whether the range's bytes or the budget ended the last {@link #extend}, and not the log. */
    public boolean wasStopped() {
        return stopped;
    }

    /** Whether the last {@link #extend} found matches that did not fit. */
    public boolean overflowed() {
        return overflowed;
    }

    /** Goes as far as it can without reading, and returns whether that is the limit. Does not block. */
    public boolean reaches(long limitOffset) {
        reachedOffset = Math.max(reachedOffset, Math.min(limitOffset, partition.skipBarren(reachedOffset)));
        return reachedOffset >= limitOffset;
    }

    /** Looks on towards the range's limit, while all the matches together fit in its bytes. */
    public void extend(ReadRange range) throws IOException {
        stopped = false;
        overflowed = false;
        try (BatchSieve sieve = partition.sieve(budget)) {
            while (!stopped && !reaches(range.limitOffset())) {
                if (!mayGoOn(range)) {
                    stopped = true;
                    break;
                }
                TagCandidates candidates = partition.candidates(reachedOffset, range.limitOffset());
                if (candidates.endOffset() <= reachedOffset) {
                    break;
                }
                stopped = !take(candidates, sieve, range);
                // Only now, so that a batch larger than the whole budget is still judged.
                budget.spendBytes(candidates.readBytes());
            }
        }
        if (sizeBytes() == 0) {
            partition.noteBarren(startOffset, reachedOffset);
        }
    }

    private boolean mayGoOn(ReadRange range) {
        return budget.allowsBatch()
                && (sizeBytes() < range.maxBytes() || (sizeBytes() == 0 && range.atLeastOneBatch()));
    }

    /** Returns false if it stopped before their end. */
    private boolean take(TagCandidates candidates, BatchSieve sieve, ReadRange range) throws IOException {
        ByteBuf found = candidates.batches();
        var aborted = new AbortedBatches(candidates.aborted());
        for (int at = 0; at < found.writerIndex(); at += Batch.sizeBytes(found, at)) {
            if (!mayGoOn(range)) {
                return false;
            }
            long endOffset = Batch.endOffset(found, at);
            if (Batch.isControl(found, at) || aborted.contains(found, at)) {
                reachedOffset = endOffset;
            } else if (!takeBatch(found, at, sieve, range) || reachedOffset < endOffset) {
                return false;
            }
        }
        reachedOffset = candidates.endOffset();
        return true;
    }

    /** Returns false if its matches do not fit. */
    private boolean takeBatch(ByteBuf found, int at, BatchSieve sieve, ReadRange range) throws IOException {
        int sizeBefore = sizeBytes();
        long judgedOffset = sieve.sift(found, at, reachedOffset, batches);
        if (sizeBytes() > sizeBefore) {
            if (sizeBytes() > range.maxBytes() && !(sizeBefore == 0 && range.atLeastOneBatch())) {
                batches.writerIndex(sizeBefore).capacity(sizeBefore + Batch.HEADER_BYTES);
                overflowed = true;
                return false;
            }
            lastBatchEndOffset = judgedOffset;
        }
        reachedOffset = judgedOffset;
        return true;
    }

    /**
     * The matches and then, if the search went further, one batch without records that moves a reader to where it ended.
     * There is never a second, on which kafka-go can panic. They are valid until the next call of any method.
     */
    public MemoryRecords toRecords(ReadRange range) {
        int sizeBytes = sizeBytes();
        boolean fits =
                sizeBytes + Batch.HEADER_BYTES <= range.maxBytes() || (sizeBytes == 0 && range.atLeastOneBatch());
        if (reachedOffset > lastBatchEndOffset && fits) {
            batches.ensureWritable(Batch.HEADER_BYTES).setBytes(sizeBytes, emptyBatchAt(reachedOffset - 1));
            sizeBytes += Batch.HEADER_BYTES;
        }
        return sizeBytes == 0 ? MemoryRecords.EMPTY : MemoryRecords.readableRecords(batches.nioBuffer(0, sizeBytes));
    }

    /**
     * Clients check their position against its epoch after a change of leader, so that must be the log's (KIP-320). It is a
     * control batch, since librdkafka takes any other reply without records as a sign that its fetches are too small: it
     * doubles them, and at 1 GiB reports an error.
     */
    private ByteBuffer emptyBatchAt(long offset) {
        ByteBuffer batch = ByteBuffer.allocate(Batch.HEADER_BYTES);
        DefaultRecordBatch.writeEmptyHeader(
                batch,
                Batch.MAGIC,
                RecordBatch.NO_PRODUCER_ID,
                RecordBatch.NO_PRODUCER_EPOCH,
                RecordBatch.NO_SEQUENCE,
                offset,
                offset,
                partition.replica().epochAt(offset),
                TimestampType.CREATE_TIME,
                RecordBatch.NO_TIMESTAMP,
                /* isTransactional= */ false,
                /* isControlRecord= */ true);
        return batch.clear();
    }
}
