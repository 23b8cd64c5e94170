package dev.headrace.storage;

import dev.headrace.storage.ProducerHistory.StoredBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The latest batches of a log's idempotent producers. The log's lock guards it. */
final class Producers {
    /** Beyond this, the producer that has been silent longest is forgotten. */
    static final int MAX_PRODUCERS = 20_000;

    /**
     * Truncation takes only unacknowledged batches, of which a client has at most five. Remembering five more leaves
     * the history whole without reading the log, also where retention or compaction has removed the batches.
     */
    private static final int REMEMBERED_BATCHES = 2 * ProducerHistory.MAX_BATCHES;

    private static final int PRODUCER_BYTES = 18;
    private static final int BATCH_BYTES = 34;

    /** One batch of a producer. */
    record Sent(short epoch, StoredBatch batch) {
        static Sent of(BatchHeader batch, BatchHeader.Sequenced sequenced) {
            return new Sent(
                    sequenced.epoch(),
                    new StoredBatch(
                            sequenced.baseSequence(),
                            sequenced.lastSequence(),
                            batch.baseOffset(),
                            batch.endOffset(),
                            batch.maxTimestamp()));
        }
    }

    private static final class Producer {
        final List<Sent> sent = new ArrayList<>(2);
        long lastAppendMs;
        boolean hasOlderBatches;
    }

    /** The one that has been silent longest comes first. */
    private final Map<Long, Producer> byId = new LinkedHashMap<>();

    void add(BatchHeader batch, long nowMs, long expiryMs) {
        BatchHeader.Sequenced sequenced = batch.sequenced();
        if (sequenced == null) {
            return;
        }
        Long id = sequenced.producerId();
        Producer producer = byId.remove(id);
        if (producer == null || nowMs - producer.lastAppendMs >= expiryMs) {
            producer = new Producer();
        }
        if (producer.sent.size() == REMEMBERED_BATCHES) {
            producer.sent.remove(0);
            producer.hasOlderBatches = true;
        }
        producer.sent.add(Sent.of(batch, sequenced));
        producer.lastAppendMs = nowMs;
        byId.put(id, producer);
        if (byId.size() > MAX_PRODUCERS) {
            byId.remove(byId.keySet().iterator().next());
        }
    }

    @Nullable
    ProducerHistory history(long producerId, long nowMs, long expiryMs) {
        Producer producer = byId.get(producerId);
        if (producer == null || nowMs - producer.lastAppendMs >= expiryMs) {
            return null;
        }
        List<Sent> sent = producer.sent;
        short epoch = sent.get(sent.size() - 1).epoch();
        int first = sent.size() - 1;
        while (first > 0
                && sent.size() - first < ProducerHistory.MAX_BATCHES
                && sent.get(first - 1).epoch() == epoch) {
            first--;
        }
        var batches = new StoredBatch[sent.size() - first];
        for (int i = 0; i < batches.length; i++) {
            batches[i] = sent.get(first + i).batch();
        }
        return new ProducerHistory(epoch, List.of(batches));
    }

    /** Returns whether any was removed. */
    boolean expire(long nowMs, long expiryMs) {
        return byId.values().removeIf(producer -> nowMs - producer.lastAppendMs >= expiryMs);
    }

    /** The producers that a truncation would leave short of history, each with the offset below which more lies. */
    Map<Long, Long> shortAfterTruncation(long endOffset) {
        var wanted = new HashMap<Long, Long>();
        byId.forEach((id, producer) -> {
            long kept = producer.sent.stream()
                    .filter(sent -> sent.batch().endOffset() <= endOffset)
                    .count();
            if (producer.hasOlderBatches && kept < producer.sent.size() && kept < ProducerHistory.MAX_BATCHES) {
                wanted.put(id, Math.min(endOffset, producer.sent.get(0).batch().baseOffset()));
            }
        });
        return wanted;
    }

    /** Takes what was found in the log for {@link #shortAfterTruncation}: at most five batches each, oldest first. */
    void truncate(long endOffset, Map<Long, List<Sent>> older) {
        byId.forEach((id, producer) -> {
            producer.sent.removeIf(sent -> sent.batch().endOffset() > endOffset);
            producer.sent.addAll(0, older.getOrDefault(id, List.of()));
        });
        byId.values().removeIf(producer -> producer.sent.isEmpty());
    }

    int encodedBytes() {
        int bytes = Integer.BYTES;
        for (Producer producer : byId.values()) {
            bytes += PRODUCER_BYTES + producer.sent.size() * BATCH_BYTES;
        }
        return bytes;
    }

    void writeTo(ByteBuffer target) {
        target.putInt(byId.size());
        byId.forEach((id, producer) -> {
            target.putLong(id).putLong(producer.lastAppendMs);
            target.put((byte) (producer.hasOlderBatches ? 1 : 0)).put((byte) producer.sent.size());
            for (Sent sent : producer.sent) {
                StoredBatch batch = sent.batch();
                target.putShort(sent.epoch()).putInt(batch.baseSequence()).putInt(batch.lastSequence());
                target.putLong(batch.baseOffset()).putLong(batch.endOffset()).putLong(batch.timestampMs());
            }
        });
    }

    void readFrom(ByteBuffer source) {
        for (int producers = source.getInt(); producers > 0; producers--) {
            var producer = new Producer();
            byId.put(source.getLong(), producer);
            producer.lastAppendMs = source.getLong();
            producer.hasOlderBatches = source.get() == 1;
            for (int batches = source.get(); batches > 0; batches--) {
                producer.sent.add(new Sent(
                        source.getShort(),
                        new StoredBatch(
                                source.getInt(),
                                source.getInt(),
                                source.getLong(),
                                source.getLong(),
                                source.getLong())));
            }
        }
    }
}
