package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;

/**
 * Drops from batches the records that were aborted or that a later one has replaced, and the tombstones and markers whose
 * time is up. It must be shown a log's batches in order, from its first segment on.
 */
final class CompactionFilter extends MemoryRecords.RecordFilter {
    private final KeyTable keys;
    private final long mappedOffset;
    private final long tombstoneLimitOffset;

    /** The producers of whose present transaction some record has been kept, which needs its marker. */
    private final Set<Long> needMarkers = new HashSet<>();

    private boolean keepEmpty;
    private boolean aborted;
    private boolean spentMarker;
    private long tombstonesDueMs = Long.MAX_VALUE;

    /** The table holds the keys of the records below {@code mappedOffset}; later records are all kept. */
    CompactionFilter(KeyTable keys, long mappedOffset, CleanupPolicy.CompactionPlan plan, long nowMs) {
        // Kafka adds the two, which must not overflow.
        super(nowMs, Math.min(plan.settings().compaction().tombstoneRetentionMs(), Long.MAX_VALUE / 2));
        this.keys = keys;
        this.mappedOffset = mappedOffset;
        this.tombstoneLimitOffset = Math.min(mappedOffset, plan.tombstoneLimitOffset());
    }

    /** When the first of the tombstones that were kept may go. */
    long tombstonesDueMs() {
        return tombstonesDueMs;
    }

    /** Returns what is left of one batch, which keeps its offsets and producer; no bytes if it is dropped whole. */
    ByteBuffer apply(MemoryRecords batch, BatchHeader header, boolean wasAborted, boolean keepIfEmpty) {
        keepEmpty = keepIfEmpty;
        aborted = wasAborted;
        spentMarker = header.control()
                && !needMarkers.remove(batch.batches().iterator().next().producerId());
        // Aborted records go also beyond the keys, so that no compacted segment needs a list of them.
        if (header.baseOffset() >= mappedOffset && !aborted) {
            return batch.buffer();
        }
        ByteBuffer room = ByteBuffer.allocate(header.sizeBytes());
        try {
            return batch.filterTo(this, room, BufferSupplier.NO_CACHING, Integer.MAX_VALUE - 8)
                    .outputBuffer()
                    .flip();
        } catch (IllegalArgumentException unwritable) {
            // The writer is stricter than the reader, for example about negative timestamps. No disk is at fault.
            throw new KafkaException(
                    "The batch at offset " + header.baseOffset() + " cannot be encoded again", unwritable);
        }
    }

    @Override
    protected BatchRetentionResult checkBatchRetention(RecordBatch batch) {
        return new BatchRetentionResult(
                keepEmpty ? BatchRetention.RETAIN_EMPTY : BatchRetention.DELETE_EMPTY, spentMarker);
    }

    @Override
    protected boolean shouldRetainRecord(RecordBatch batch, Record record) {
        if (batch.isControlBatch()) {
            // One that ends a segment stays whole, since some clients cannot read a control batch without its record.
            return !spentMarker || (keepEmpty && batch.deleteHorizonMs().isPresent()) || isStillWanted(batch, record);
        }
        boolean kept = !aborted && isCurrent(batch, record);
        if (kept && batch.isTransactional()) {
            needMarkers.add(batch.producerId());
        }
        return kept;
    }

    private boolean isCurrent(RecordBatch batch, Record record) {
        if (record.offset() >= mappedOffset) {
            return true;
        }
        // As in Kafka, records without a key, from before the topic was compacted, go.
        if (!record.hasKey() || record.offset() < keys.get(record.key())) {
            return false;
        }
        return record.hasValue() || isStillWanted(batch, record);
    }

    /** For a tombstone, or a marker whose transaction has no records left. */
    private boolean isStillWanted(RecordBatch batch, Record record) {
        // The first pass over a tombstone stamps its batch with the time until which readers can count on it (KIP-534).
        long dueMs = batch.deleteHorizonMs().orElse(currentTime + deleteRetentionMs);
        if (batch.deleteHorizonMs().isPresent() && currentTime >= dueMs && record.offset() < tombstoneLimitOffset) {
            return false;
        }
        tombstonesDueMs = Math.min(tombstonesDueMs, dueMs);
        return true;
    }
}
