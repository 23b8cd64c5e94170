package dev.headrace.replication;

import dev.headrace.storage.ProducerHistory.StoredBatch;

/**
 * Where a batch stands in its partition. It is not acknowledged until the high watermark reaches its end.
 *
 * @param timestampMs the batch's highest timestamp
 * @param duplicate whether the batch was a retry, in which case this is the place of the original
 */
public record Placement(long baseOffset, long endOffset, long timestampMs, boolean duplicate) {
    /** False for a retry so late that all that is known of its original is that it lies below the end offset. */
    public boolean isExact() {
        return baseOffset != StoredBatch.FORGOTTEN;
    }
}
