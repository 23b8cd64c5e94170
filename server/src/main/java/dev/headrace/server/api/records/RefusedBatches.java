package dev.headrace.server.api.records;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;

/**
 * The batches of one connection that got a retriable error and have not come again.
 *
 * <p>A producer that a partition does not know may start at any sequence. So if its first batch is refused, say because
 * the leader is not ready, and the second is already on its way, the second would be stored first and the retry then be
 * rejected. Remembering the refusal keeps the second out. Any thread may call it.
 */
final class RefusedBatches {
    /** Past this the connection is closed, after which a client sends everything again in order. */
    static final int MAX_ENTRIES = 10_000;

    private static final int HALF_OF_SEQUENCES = 1 << 30;

    /** One producer's batches for one partition, which are numbered together. */
    record Series(PartitionRef partition, long producerId, short epoch) {}

    /** A batch of an idempotent producer. */
    record Mark(Series series, int sequence) {
        static Mark of(PartitionRef partition, ByteBuf bytes, int at) {
            var series = new Series(partition, Batch.producerId(bytes, at), Batch.producerEpoch(bytes, at));
            return new Mark(series, Batch.baseSequence(bytes, at));
        }
    }

    private final Map<Series, Integer> firstRefused = new HashMap<>();

    synchronized void refused(Mark batch) {
        firstRefused.merge(batch.series(), batch.sequence(), (known, next) -> isAfter(known, next) ? next : known);
    }

    synchronized void stored(Mark batch) {
        if (!firstRefused.isEmpty()) {
            firstRefused.remove(batch.series());
        }
    }

    synchronized boolean wouldBeOvertakenBy(Mark batch) {
        Integer refused = firstRefused.isEmpty() ? null : firstRefused.get(batch.series());
        return refused != null && isAfter(batch.sequence(), refused);
    }

    synchronized boolean isOverfull() {
        return firstRefused.size() > MAX_ENTRIES;
    }

    /** Sequences wrap around. */
    private static boolean isAfter(int sequence, int other) {
        int distance = DefaultRecordBatch.decrementSequence(sequence, other);
        return distance > 0 && distance < HALF_OF_SEQUENCES;
    }
}
