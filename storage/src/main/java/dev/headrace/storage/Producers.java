package dev.headrace.storage;

import dev.headrace.storage.ProducerState.Sent;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A log's idempotent producers. The log's lock guards it. */
final class Producers {
    /** Beyond this, the producer that has been silent longest is forgotten. */
    static final int MAX_PRODUCERS = 20_000;

    /** The one that has been silent longest comes first. */
    private final Map<Long, ProducerState> byId = new LinkedHashMap<>();

    /** Says who has an open transaction, and so is never forgotten. */
    private final LongPredicate inTransaction;

    Producers(LongPredicate inTransaction) {
        this.inTransaction = inTransaction;
    }

    Set<Long> ids() {
        return byId.keySet();
    }

    private boolean hasExpired(long id, ProducerState producer, long nowMs, long expiryMs) {
        return producer.hasExpired(nowMs, expiryMs) && !inTransaction.test(id);
    }

    void add(BatchHeader batch, long nowMs, long expiryMs) {
        BatchHeader.Sequenced sequenced = batch.sequenced();
        if (sequenced == null) {
            return;
        }
        Long id = sequenced.producerId();
        ProducerState producer = byId.remove(id);
        if (producer == null || hasExpired(id, producer, nowMs, expiryMs)) {
            producer = new ProducerState();
        }
        producer.add(Sent.of(batch, sequenced), nowMs);
        byId.put(id, producer);
        if (byId.size() > MAX_PRODUCERS) {
            byId.keySet().stream()
                    .filter(each -> !inTransaction.test(each))
                    .findFirst()
                    .ifPresent(byId::remove);
        }
    }

    /** Null if the producer is unknown or has expired. */
    @Nullable
    ProducerState find(long producerId, long nowMs, long expiryMs) {
        ProducerState producer = byId.get(producerId);
        return producer == null || hasExpired(producerId, producer, nowMs, expiryMs) ? null : producer;
    }

    /** Returns whether anything was forgotten. */
    boolean expire(long nowMs, long expiryMs) {
        boolean changed = byId.entrySet().removeIf(each -> hasExpired(each.getKey(), each.getValue(), nowMs, expiryMs));
        for (ProducerState producer : byId.values()) {
            changed |= producer.forgetOldEpochEnds(nowMs);
        }
        return changed;
    }

    /** The producers that a truncation would leave short of history, each with the offset below which more lies. */
    Map<Long, Long> shortAfterTruncation(long endOffset) {
        var wanted = new HashMap<Long, Long>();
        byId.forEach((id, producer) -> {
            if (producer.isShortAfterTruncation(endOffset)) {
                wanted.put(id, Math.min(endOffset, producer.latestStartOffset()));
            }
        });
        return wanted;
    }

    /** Takes what was found in the log for {@link #shortAfterTruncation}: at most five batches each, oldest first. */
    void truncate(long endOffset, Map<Long, List<Sent>> older) {
        byId.entrySet()
                .removeIf(each -> !each.getValue().truncate(endOffset, older.getOrDefault(each.getKey(), List.of())));
    }

    int encodedBytes() {
        int bytes = Integer.BYTES;
        for (ProducerState producer : byId.values()) {
            bytes += Long.BYTES + producer.encodedBytes();
        }
        return bytes;
    }

    void writeTo(ByteBuffer target) {
        target.putInt(byId.size());
        byId.forEach((id, producer) -> producer.writeTo(target.putLong(id)));
    }

    void readFrom(ByteBuffer source) {
        for (int producers = source.getInt(); producers > 0; producers--) {
            byId.put(source.getLong(), ProducerState.readFrom(source));
        }
    }
}
