package dev.headrace.storage;

import java.util.Collection;
import java.util.function.LongSupplier;

/**
 * Says whether a store's logs can remember another producer. It only advises leaders: a follower and a recovery keep
 * whatever was stored, since forgetting a producer could store its retry twice. Any thread may use it.
 */
final class ProducerRoom {
    /** Between two counts it adds those that it has admitted. */
    static final long COUNT_INTERVAL_MS = 1_000;

    private final long maxProducers;
    private final Collection<StoredLog> logs;
    private final LongSupplier monotonicMs;
    private long producers;
    private long nextCountMs = Long.MIN_VALUE;

    ProducerRoom(long maxProducers, Collection<StoredLog> logs, LongSupplier monotonicMs) {
        this.maxProducers = maxProducers;
        this.logs = logs;
        this.monotonicMs = monotonicMs;
    }

    /** A log with less than half an even share always has room, so that a flood in one topic does not stop the rest. */
    synchronized boolean admitsTo(StoredLog log) {
        long nowMs = monotonicMs.getAsLong();
        if (nowMs >= nextCountMs) {
            nextCountMs = nowMs + COUNT_INTERVAL_MS;
            producers = logs.stream()
                    .mapToLong(each -> each.histories().producerCount())
                    .sum();
        }
        if (producers >= maxProducers && 2L * log.histories().producerCount() * logs.size() >= maxProducers) {
            return false;
        }
        producers++;
        return true;
    }
}
