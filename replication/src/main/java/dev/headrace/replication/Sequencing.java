package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.Log;
import dev.headrace.storage.ProducerHistory;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.jspecify.annotations.Nullable;

/** Decides whether an idempotent producer's batch is its next one, a retry, or neither. */
final class Sequencing {
    private Sequencing() {}

    /**
     * Returns the original if the batch is a retry, and null if it is to be stored. A producer that is unknown
     * here may start at any sequence.
     *
     * @param earlierBatchMissing whether a batch before this one is known to have been refused, and to be coming again
     */
    static @Nullable StoredBatch judge(ByteBuf batch, Log log, boolean earlierBatchMissing) {
        int at = batch.readerIndex();
        if (Batch.isControl(batch, at)) {
            return null;
        }
        int sequence = Batch.baseSequence(batch, at);
        long producerId = Batch.producerId(batch, at);
        ProducerHistory history = log.histories().producer(producerId);
        if (history == null) {
            if (earlierBatchMissing) {
                throw outOfOrder(sequence, "an earlier batch was refused and has not been sent again");
            }
            return null;
        }
        short epoch = Batch.producerEpoch(batch, at);
        if (epoch < history.epoch()) {
            throw new Refusal(
                    Errors.INVALID_PRODUCER_EPOCH,
                    "The producer's epoch is " + epoch + ", and it has already written with " + history.epoch()
                            + ". Start a new producer.");
        }
        if (epoch > history.epoch()) {
            if (sequence != 0) {
                throw outOfOrder(sequence, "a new epoch starts at 0");
            }
            return null;
        }
        int expected = DefaultRecordBatch.incrementSequence(history.last().lastSequence(), 1);
        if (sequence == expected) {
            return null;
        }
        StoredBatch original = log.histories().original(producerId, sequence, Batch.lastSequence(batch, at));
        if (original == null) {
            throw outOfOrder(sequence, expected + " is next");
        }
        return original;
    }

    /** Refuses the first batch of a producer that the node has no memory to remember. */
    static void checkRoom(ByteBuf batch, Log log) {
        long producerId = Batch.producerId(batch, batch.readerIndex());
        if (producerId >= 0
                && log.histories().producer(producerId) == null
                && !log.histories().admitsProducer()) {
            throw new Refusal(
                    Errors.THROTTLING_QUOTA_EXCEEDED,
                    "The node remembers as many producers as its heap allows. Keep producers open for longer, lower"
                            + " producer.id.expiration.ms, or give the node a larger heap.");
        }
    }

    private static Refusal outOfOrder(int sequence, String cause) {
        return new Refusal(
                Errors.OUT_OF_ORDER_SEQUENCE_NUMBER,
                "Sequence " + sequence + " is out of order: " + cause + ". Send the batches in order.");
    }
}
