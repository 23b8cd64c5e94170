package dev.headrace.storage;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Tells which batches of one segment were aborted. */
final class AbortedBatches {
    static final AbortedBatches NONE = new AbortedBatches(List.of());

    private final Map<Long, TreeMap<Long, AbortedTransaction>> byProducerAndMarker;

    AbortedBatches(List<AbortedTransaction> transactions) {
        byProducerAndMarker = transactions.stream()
                .collect(groupingBy(
                        AbortedTransaction::producerId,
                        toMap(AbortedTransaction::markerOffset, each -> each, (one, same) -> one, TreeMap::new)));
    }

    boolean contains(BatchHeader batch) {
        BatchHeader.Sequenced sequenced = batch.sequenced();
        if (sequenced == null || !sequenced.transactional()) {
            return false;
        }
        TreeMap<Long, AbortedTransaction> ofProducer = byProducerAndMarker.get(sequenced.producerId());
        Map.Entry<Long, AbortedTransaction> next =
                ofProducer == null ? null : ofProducer.higherEntry(batch.baseOffset());
        return next != null && next.getValue().covers(sequenced.producerId(), batch.baseOffset());
    }
}
