package dev.headrace.storage;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Tells which batches of one segment were aborted. */
public final class AbortedBatches {
    static final AbortedBatches NONE = new AbortedBatches(List.of());

    private final Map<Long, TreeMap<Long, AbortedTransaction>> byProducerAndMarker;

    public AbortedBatches(List<AbortedTransaction> transactions) {
        byProducerAndMarker = transactions.stream()
                .collect(groupingBy(
                        AbortedTransaction::producerId,
                        toMap(AbortedTransaction::markerOffset, each -> each, (one, same) -> one, TreeMap::new)));
    }

    boolean contains(BatchHeader batch) {
        BatchHeader.Sequenced sequenced = batch.sequenced();
        return sequenced != null && sequenced.transactional() && contains(sequenced.producerId(), batch.baseOffset());
    }

    public boolean contains(ByteBuf batches, int at) {
        return Batch.isTransactional(batches, at)
                && contains(Batch.producerId(batches, at), Batch.baseOffset(batches, at));
    }

    private boolean contains(long producerId, long baseOffset) {
        TreeMap<Long, AbortedTransaction> ofProducer = byProducerAndMarker.get(producerId);
        Map.Entry<Long, AbortedTransaction> next = ofProducer == null ? null : ofProducer.higherEntry(baseOffset);
        return next != null && next.getValue().covers(producerId, baseOffset);
    }
}
