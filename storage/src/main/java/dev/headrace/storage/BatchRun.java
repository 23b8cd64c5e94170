package dev.headrace.storage;

import org.jspecify.annotations.Nullable;

/** Whole batches that lie next to each other in a segment. */
record BatchRun(Segment segment, long position, int sizeBytes, long endOffset) {
    static BatchRun of(Segment segment, long position, BatchHeader batch) {
        return new BatchRun(segment, position, batch.sizeBytes(), batch.endOffset());
    }

    BatchRun plus(BatchHeader batch) {
        return new BatchRun(segment, position, sizeBytes + batch.sizeBytes(), batch.endOffset());
    }

    /** Whether a read may take the batch, given what it has so far. */
    static boolean fits(@Nullable BatchRun run, BatchHeader batch, ReadRange range) {
        return run == null
                ? range.atLeastOneBatch() || batch.sizeBytes() <= range.maxBytes()
                : (long) run.sizeBytes + batch.sizeBytes() <= range.maxBytes();
    }
}
