package dev.headrace.protocol.records;

import org.apache.kafka.common.compress.Compression;
import org.jspecify.annotations.Nullable;

/**
 * What a topic demands of the batches produced to it.
 *
 * @param compression the codec in which batches are stored, or null to keep the producer's
 */
public record BatchRules(
        int maxBatchBytes,
        boolean keyRequired,
        Timestamps timestamps,
        @Nullable Compression compression) {

    /** Who sets a record's time, and how far from the broker's clock a producer's may lie. */
    public record Timestamps(boolean logAppendTime, long maxBeforeMs, long maxAfterMs) {
        public static final Timestamps ANY_CREATE_TIME = new Timestamps(false, Long.MAX_VALUE, Long.MAX_VALUE);
    }
}
