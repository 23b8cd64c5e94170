package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.storage.ProducerHistory;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The last batches that each producer had stored when a leader epoch began.
 *
 * <p>A client's limit of five requests in flight holds for each connection. While a batch waits at a leader that has been
 * cut off, the client may send any number of later ones to the next leader, and push it out of the log's history before
 * it is retried. Nothing is truncated within an epoch, so these stay true. The leader's monitor guards it.
 */
final class InheritedBatches {
    /** The late retries of further producers are refused as out of order, as Kafka refuses all of them. */
    private static final int MAX_PRODUCERS = 10_000;

    private final long epochStartOffset;
    private final Map<Long, ProducerHistory> byProducer = new HashMap<>();

    InheritedBatches(long epochStartOffset) {
        this.epochStartOffset = epochStartOffset;
    }

    /** Called with the producer's present history before each of its appends. Returns the original of a late retry. */
    @Nullable
    StoredBatch originalOf(ByteBuf batch, @Nullable ProducerHistory present) {
        if (present == null) {
            return null;
        }
        int at = batch.readerIndex();
        long producerId = Batch.producerId(batch, at);
        if (present.last().baseOffset() < epochStartOffset) {
            if (byProducer.size() < MAX_PRODUCERS) {
                byProducer.put(producerId, present);
            }
            return null;
        }
        ProducerHistory inherited = byProducer.isEmpty() ? null : byProducer.get(producerId);
        short epoch = Batch.producerEpoch(batch, at);
        if (inherited == null || inherited.epoch() != epoch || present.epoch() != epoch) {
            return null;
        }
        if (Sequencing.isWrappingTowards(present, inherited)) {
            byProducer.remove(producerId);
            return null;
        }
        return Sequencing.find(batch, inherited);
    }
}
