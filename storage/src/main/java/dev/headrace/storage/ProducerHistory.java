package dev.headrace.storage;

import java.util.List;

/**
 * What a log remembers of an idempotent producer.
 *
 * @param batches its last batches in this epoch, oldest first: at least one and at most {@link #MAX_BATCHES}
 */
public record ProducerHistory(short epoch, List<StoredBatch> batches) {
    /** Clients keep at most this many requests in flight on one connection. */
    public static final int MAX_BATCHES = 5;

    public StoredBatch last() {
        return batches.get(batches.size() - 1);
    }

    /** Where one of the producer's batches went. */
    public record StoredBatch(int baseSequence, int lastSequence, long baseOffset, long endOffset, long timestampMs) {
        /** Stands for a base offset and a timestamp that the log no longer remembers. */
        public static final long FORGOTTEN = -1;

        static StoredBatch somewhereBelow(long endOffset, int baseSequence, int lastSequence) {
            return new StoredBatch(baseSequence, lastSequence, FORGOTTEN, endOffset, FORGOTTEN);
        }
    }
}
