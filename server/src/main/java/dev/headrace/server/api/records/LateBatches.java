package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * Keeps the batches of an aborted transaction that are still on their way in one connection out of later transactions.
 *
 * <p>Before KIP-890 nothing in a batch says which transaction it is for. But a producer commits only what has been
 * acknowledged, so a late batch that is no duplicate belongs to an abort, and comes on a connection that its producer has
 * given up. So after an abort, a connection's batches are refused until one of them comes again, which shows that the
 * producer is reading the replies. Any thread may call it.
 */
final class LateBatches {
    /** Past this the oldest is forgotten, which costs its producer one more retry. */
    private static final int MAX_WRITERS = RefusedBatches.MAX_ENTRIES;

    /** A producer has at most five batches in flight for a partition. */
    private static final int MAX_SEQUENCES = 16;

    private record Writer(PartitionId partition, long producerId) {}

    /** What has come from one writer since one abort. */
    private static final class Probation {
        final long abortOffset;
        final Set<Integer> refusedSequences = new HashSet<>();
        boolean passed;

        Probation(long abortOffset) {
            this.abortOffset = abortOffset;
        }
    }

    private final Map<Writer, Probation> probations = new LinkedHashMap<>();

    /** @throws Refusal if the batch may be a late one */
    synchronized void check(RefusedBatches.Mark batch, PartitionLeader leader) {
        RefusedBatches.Series series = batch.series();
        long abortOffset = leader.lastAbortOffset(series.producerId(), series.epoch());
        if (abortOffset < 0) {
            return;
        }
        Probation probation = since(abortOffset, new Writer(leader.id(), series.producerId()));
        if (probation.passed || probation.refusedSequences.contains(batch.sequence())) {
            probation.passed = true;
            return;
        }
        if (probation.refusedSequences.size() == MAX_SEQUENCES) {
            probation.refusedSequences.clear();
        }
        probation.refusedSequences.add(batch.sequence());
        // The one code that every producer retries without looking for another leader.
        throw new Refusal(
                Errors.NOT_ENOUGH_REPLICAS,
                "The batch may be left over from a transaction that was aborted. Send it again if it is not.");
    }

    private Probation since(long abortOffset, Writer writer) {
        Probation probation = probations.get(writer);
        if (probation == null || probation.abortOffset != abortOffset) {
            probation = new Probation(abortOffset);
            probations.remove(writer);
            probations.put(writer, probation);
            if (probations.size() > MAX_WRITERS) {
                probations.remove(probations.keySet().iterator().next());
            }
        }
        return probation;
    }
}
