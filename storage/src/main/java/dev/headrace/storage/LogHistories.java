package dev.headrace.storage;

import dev.headrace.storage.ProducerHistory.StoredBatch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;

/** The producers and leader epochs of one log, queued batches included. Any thread may ask, and nothing here does I/O. */
public final class LogHistories {
    private final Engine engine;
    private final StoredLog log;
    private final LogState state;

    LogHistories(Engine engine, StoredLog log, LogState state) {
        this.engine = engine;
        this.log = log;
        this.state = state;
    }

    /** The latest batches of a producer, or null if it is unknown here or has expired. */
    public @Nullable ProducerHistory producer(long producerId) {
        synchronized (log) {
            ProducerState producer = producerState(producerId);
            return producer == null ? null : producer.history();
        }
    }

    /**
     * The batch with these sequences in the producer's present epoch, or null unless it is certain to have been
     * appended. If its place is {@link StoredBatch#FORGOTTEN}, the end offset is one at or beyond its end.
     */
    public @Nullable StoredBatch original(long producerId, int baseSequence, int lastSequence) {
        synchronized (log) {
            ProducerState producer = producerState(producerId);
            return producer == null ? null : producer.original(baseSequence, lastSequence);
        }
    }

    private @Nullable ProducerState producerState(long producerId) {
        return state.histories
                .producers()
                .find(producerId, engine.clock.wallClockMs(), log.settings().producerExpiryMs());
    }

    /** Whether the node has the memory for a producer that is unknown here. {@link Log#append} takes one regardless. */
    public boolean admitsProducer() {
        return engine.producerRoom.admitsTo(log);
    }

    /** It may be stale: it takes no lock, since a leader asks while it holds its own. */
    int producerCount() {
        return state.histories.producers().ids().size();
    }

    /** An immutable view of the leader epochs of the batches. */
    public EpochHistory epochs() {
        synchronized (log) {
            return state.histories.epochs();
        }
    }

    /** Whether the log has passed over offsets since it last adopted histories, so that its own may lack something. */
    public boolean arePartial() {
        synchronized (log) {
            return state.histories.isPartial();
        }
    }

    /** The epochs, producers and open transactions as of the end offset, for {@link #adopt}. */
    public byte[] encode() {
        synchronized (log) {
            return state.histories.encodeForTransfer(log.endOffset());
        }
    }

    /**
     * Replaces the epochs and producers with those of the leader's log, which knows of batches that retention or
     * compaction kept from reaching this one. They are in force on return, and durable when the future completes. It
     * counts as a change to the log, of which there may be one at a time.
     *
     * @throws IllegalArgumentException if they cannot be read, or were not taken at this log's end offset
     */
    public CompletableFuture<Void> adopt(byte[] encoded) {
        synchronized (log) {
            log.requireNoTruncation();
            String refusal = log.refusal();
            if (refusal != null) {
                return CompletableFuture.failedFuture(new KafkaStorageException(refusal));
            }
            Histories adopted = Histories.decodeTransfer(encoded, log.endOffset());
            adopted.transactions().succeed(state.histories.transactions(), state.committedOffset);
            state.histories = adopted;
            log.tail().markChanged();
            return log.tail().predecessorGone().thenCompose(gone -> engine.checkpointer.commit(List.of()));
        }
    }
}
