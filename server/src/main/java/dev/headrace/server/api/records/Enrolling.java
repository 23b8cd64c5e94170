package dev.headrace.server.api.records;

import static java.util.Objects.requireNonNull;

import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.Guard;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gets the coordinator's word for those batches of one Produce request that begin a transaction in their partition. An
 * older producer has added the partition itself, which is verified; for a newer one it is added now (KIP-890). It belongs
 * to whichever thread is appending the request.
 */
final class Enrolling {
    /** How often the coordinator is asked about one batch. Each further time takes another marker of its producer. */
    static final int MAX_ATTEMPTS = 3;

    private static final short FIRST_VERSION_WITH_ABORTABLE = 11;
    private static final short FIRST_VERSION_THAT_ADDS = 12;

    private record Word(PartitionId partition, Guard guard, CompletableFuture<Map<PartitionId, Errors>> answer) {}

    private final ProduceHandler.Shared shared;
    private final String transactionalId;
    private final Caller caller;
    private final short version;
    private final Map<ProducedBatch, Word> words = new HashMap<>();
    private final Map<ProducedBatch, Integer> attempts = new HashMap<>();

    Enrolling(ProduceHandler.Shared shared, String transactionalId, Call call) {
        this.shared = shared;
        this.transactionalId = transactionalId;
        this.caller = call.caller();
        this.version = call.version();
    }

    /** Whether the producer takes a new epoch for each transaction, which fences its late batches (KIP-890). */
    boolean hasItsOwnEpoch() {
        return version >= FIRST_VERSION_THAT_ADDS;
    }

    /** Whether the coordinator is to be asked before the batch is appended. */
    boolean isDue(ProducedBatch batch, PartitionLeader leader) {
        RefusedBatches.Series series = seriesOf(batch);
        return !words.containsKey(batch) && leader.needsEnrolment(series.producerId(), series.epoch());
    }

    /** Asks, in one call, about the first batch and the later ones of its producer. Completes on any thread. */
    CompletableFuture<?> ask(List<ProducedBatch> rest) {
        RefusedBatches.Series first = seriesOf(rest.get(0));
        var answer = new CompletableFuture<Map<PartitionId, Errors>>();
        var partitions = new LinkedHashSet<PartitionId>();
        for (ProducedBatch batch : rest) {
            PartitionLeader leader = isOf(first, batch) ? leaderOf(batch) : null;
            if (leader != null && isDue(batch, leader)) {
                words.put(batch, new Word(leader.id(), leader.guard(), answer));
                partitions.add(leader.id());
            }
        }
        if (partitions.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return shared.enroller()
                .enrol(new Enrolment(
                        transactionalId,
                        first.producerId(),
                        first.epoch(),
                        List.copyOf(partitions),
                        version >= FIRST_VERSION_THAT_ADDS))
                .handle((errors, failure) -> answer.complete(errors == null ? Map.of() : errors));
    }

    private static RefusedBatches.Series seriesOf(ProducedBatch batch) {
        return requireNonNull(batch.mark()).series();
    }

    private static boolean isOf(RefusedBatches.Series producer, ProducedBatch batch) {
        return batch.isTransactional()
                && batch.mark() != null
                && seriesOf(batch).producerId() == producer.producerId()
                && seriesOf(batch).epoch() == producer.epoch();
    }

    private @Nullable PartitionLeader leaderOf(ProducedBatch batch) {
        try {
            shared.leaders().authorize(caller, AclOperation.WRITE, batch.partition());
            PartitionLeader leader = shared.leaders().requireToChange(batch.partition());
            return leader.policy().internal() ? null : leader;
        } catch (Refusal toldWhenItsTurnComes) {
            return null;
        }
    }

    /** What to append the batch with; null if nobody was asked. Throws the coordinator's refusal. */
    @Nullable
    Guard guardFor(ProducedBatch batch, PartitionLeader leader) {
        Word word = words.get(batch);
        // A topic of the same name may have taken the place of the one that was asked about.
        if (word == null || !word.partition().equals(leader.id())) {
            return null;
        }
        Errors error = word.answer().join().getOrDefault(word.partition(), Errors.COORDINATOR_NOT_AVAILABLE);
        if (error != Errors.NONE) {
            throw refusalFor(error);
        }
        return word.guard();
    }

    /** Whether the coordinator has answered for the batch, and not with its consent. */
    boolean wasDenied(ProducedBatch batch) {
        Word word = words.get(batch);
        return word != null && word.answer().getNow(Map.of()).get(word.partition()) != Errors.NONE;
    }

    /** Drops a word that a marker has made void. Returns whether to try the batch again. */
    boolean retries(ProducedBatch batch) {
        words.remove(batch);
        return attempts.merge(batch, 1, Integer::sum) < MAX_ATTEMPTS;
    }

    private Refusal refusalFor(Errors error) {
        if (error == Errors.TRANSACTION_ABORTABLE) {
            return new Refusal(error, "The partition is not in an open transaction. Abort the transaction.");
        }
        if (error == Errors.PRODUCER_FENCED) {
            return new Refusal(
                    Errors.INVALID_PRODUCER_EPOCH,
                    "The transaction has timed out, or another producer has its transactional.id. Abort it.");
        }
        if (error.exception() instanceof RetriableException) {
            // Older producers know no coordinator's error in a Produce reply, but all of them retry this one.
            boolean understood = error == Errors.CONCURRENT_TRANSACTIONS && version >= FIRST_VERSION_THAT_ADDS;
            return new Refusal(
                    understood ? error : Errors.NOT_ENOUGH_REPLICAS,
                    "The transaction's coordinator could not confirm it (" + error + "). Send the batch again.");
        }
        return new Refusal(error, "The transaction's coordinator refused the batch: " + error.message());
    }

    /** The refusal in a code that this version of Produce has. */
    Refusal translate(Refusal refusal) {
        return refusal.error() == Errors.TRANSACTION_ABORTABLE && version < FIRST_VERSION_WITH_ABORTABLE
                ? new Refusal(Errors.INVALID_TXN_STATE, String.valueOf(refusal.getMessage()))
                : refusal;
    }
}
