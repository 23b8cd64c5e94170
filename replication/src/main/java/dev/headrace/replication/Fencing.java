package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.Log;
import dev.headrace.storage.ProducerHistory;
import dev.headrace.storage.Standing;
import dev.headrace.storage.Standing.LastMarker;
import dev.headrace.storage.Standing.Open;
import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Keeps each batch and marker to its own transaction. The leader calls it under its monitor. */
final class Fencing {
    /** A log never forgets a producer with an open transaction, so this is well below the number that it keeps. */
    static final int MAX_OPEN_TRANSACTIONS = 10_000;

    private Fencing() {}

    /** Refuses a producer's batch from before the epoch of its last marker, also if it is a retry. */
    static void checkEpoch(ByteBuf batch, Log log) {
        int at = batch.readerIndex();
        long producerId = Batch.producerId(batch, at);
        LastMarker marker =
                producerId < 0 ? null : log.transactions().of(producerId).lastMarker();
        if (marker != null && Batch.producerEpoch(batch, at) < marker.epoch()) {
            throw fenced(Batch.producerEpoch(batch, at), marker.epoch());
        }
    }

    /** A fenced batch needs nobody's word to be refused. */
    static boolean needsEnrolment(Standing standing, short epoch) {
        return epoch >= standing.epoch()
                && (standing.open() == null || standing.open().epoch() != epoch);
    }

    /** Refuses a new batch that belongs neither to its producer's open transaction nor to one that it may begin. */
    static void checkTransaction(ByteBuf batch, Log log, @Nullable Guard guard) {
        int at = batch.readerIndex();
        long producerId = Batch.producerId(batch, at);
        if (producerId < 0 || Batch.isControl(batch, at)) {
            return;
        }
        Standing standing = log.transactions().of(producerId);
        Open open = standing.open();
        if (!Batch.isTransactional(batch, at)) {
            if (open != null) {
                throw new Refusal(
                        Errors.INVALID_TXN_STATE,
                        "The producer has an open transaction here, and the batch is not part of it. End that first.");
            }
        } else if (open == null || open.epoch() != Batch.producerEpoch(batch, at)) {
            checkBeginning(standing, guard, log);
        }
    }

    private static void checkBeginning(Standing standing, @Nullable Guard guard, Log log) {
        LastMarker marker = standing.lastMarker();
        // Under KIP-890 a batch usually waits for the marker of the transaction before its own, which is no race.
        if (guard == null || (marker != null && marker.offset() >= guard.endOffset() && !marker.raisedEpoch())) {
            throw new Unenrolled();
        }
        if (standing.open() != null) {
            // A commit would take the older batches along. The abort that this asks for ends them too.
            throw new Refusal(
                    Errors.TRANSACTION_ABORTABLE,
                    "A transaction of an earlier epoch of the producer hangs here, from offset "
                            + standing.open().firstOffset() + ". Abort this transaction, which ends both.");
        }
        if (log.transactions().openCount() >= MAX_OPEN_TRANSACTIONS) {
            throw new Refusal(
                    Errors.THROTTLING_QUOTA_EXCEEDED,
                    "The partition has " + MAX_OPEN_TRANSACTIONS
                            + " open transactions. Try again when some have ended.");
        }
    }

    /**
     * Returns false for a repeated marker that the producer's next transaction has overtaken (KIP-1228). Any other repeat
     * is written again, which ends nothing but voids the guards that were taken before it.
     */
    static boolean isToBeWritten(Marker marker, Log log) {
        Standing standing = log.transactions().of(marker.producerId());
        short epoch = epochOf(marker.producerId(), standing, log);
        if (marker.producerEpoch() < epoch) {
            throw fenced(marker.producerEpoch(), epoch);
        }
        LastMarker last = standing.lastMarker();
        checkCoordinator(marker.coordinatorEpoch(), last);
        Open open = standing.open();
        if (!marker.epochBumped() || open == null || open.epoch() < marker.producerEpoch()) {
            return true;
        }
        if (last == null || last.epoch() != marker.producerEpoch()) {
            throw new Refusal(
                    Errors.INVALID_PRODUCER_EPOCH,
                    "The marker is for a transaction before the one that is open. Do not send it again.");
        }
        return false;
    }

    /** An operator's marker carries no epoch higher than the partition knows, or it would fence the real coordinator. */
    static Marker abortOfHung(long producerId, short producerEpoch, int coordinatorEpoch, Log log) {
        Standing standing = log.transactions().of(producerId);
        short epoch = epochOf(producerId, standing, log);
        if (epoch >= 0 && producerEpoch != epoch) {
            throw new Refusal(
                    Errors.INVALID_PRODUCER_EPOCH,
                    "The producer's epoch here is " + epoch + ". Describe the partition's producers, and use that.");
        }
        LastMarker last = standing.lastMarker();
        if (coordinatorEpoch >= 0) {
            checkCoordinator(coordinatorEpoch, last);
        }
        if (standing.open() == null && last == null) {
            throw new Refusal(
                    Errors.INVALID_TXN_STATE,
                    "The producer has no open transaction here. Describe the partition's producers to see who has.");
        }
        return new Marker(producerId, epoch, false, last == null ? -1 : last.coordinatorEpoch(), false);
    }

    private static void checkCoordinator(int coordinatorEpoch, @Nullable LastMarker last) {
        if (last != null && coordinatorEpoch < last.coordinatorEpoch()) {
            throw new Refusal(
                    Errors.TRANSACTION_COORDINATOR_FENCED,
                    "The coordinator's epoch is " + coordinatorEpoch + ", and one with " + last.coordinatorEpoch()
                            + " has written here. Leave the transaction to that.");
        }
    }

    private static short epochOf(long producerId, Standing standing, Log log) {
        ProducerHistory history = log.histories().producer(producerId);
        return (short) Math.max(standing.epoch(), history == null ? -1 : history.epoch());
    }

    private static Refusal fenced(short epoch, short current) {
        return new Refusal(
                Errors.INVALID_PRODUCER_EPOCH,
                "The producer's epoch is " + epoch + ", and its transactions here have reached " + current
                        + ". Abort the transaction, or start a new producer.");
    }
}
