package dev.headrace.storage;

import dev.headrace.storage.EpochHistory.EpochStart;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * All that a log derives from its batches' headers and markers. It outlives the batches themselves, as it is part of every
 * checkpoint. The log's lock guards it.
 */
final class Histories {
    /** Beyond this, the oldest epoch is forgotten. */
    static final int MAX_EPOCHS = 10_000;

    private static final byte TRANSFER_VERSION = 1;
    private static final EpochHistory NO_EPOCHS = new EpochHistory(List.of());

    private Transactions transactions = new Transactions();
    private final Producers producers = new Producers(id -> transactions.isOpen(id));
    private EpochHistory epochs = NO_EPOCHS;

    private boolean partial;

    boolean isPartial() {
        return partial;
    }

    /** Says that the log has passed over offsets whose batches it never saw. */
    void markPartial() {
        partial = true;
    }

    Producers producers() {
        return producers;
    }

    Transactions transactions() {
        return transactions;
    }

    void replace(Transactions replayed) {
        transactions = replayed;
    }

    EpochHistory epochs() {
        return epochs;
    }

    void add(BatchHeader batch, long nowMs, long producerExpiryMs) {
        producers.add(batch, nowMs, producerExpiryMs);
        List<EpochStart> starts = epochs.starts();
        if (batch.leaderEpoch()
                > (starts.isEmpty() ? -1 : starts.get(starts.size() - 1).epoch())) {
            var extended = new ArrayList<>(starts.subList(starts.size() == MAX_EPOCHS ? 1 : 0, starts.size()));
            extended.add(new EpochStart(batch.leaderEpoch(), batch.baseOffset()));
            epochs = new EpochHistory(List.copyOf(extended));
        }
    }

    void truncate(long endOffset, Map<Long, List<ProducerState.Sent>> olderBatches) {
        producers.truncate(endOffset, olderBatches);
        epochs = new EpochHistory(epochs.starts().stream()
                .filter(start -> start.startOffset() < endOffset)
                .toList());
    }

    byte[] encode() {
        ByteBuffer target = ByteBuffer.allocate(1
                + Integer.BYTES
                + epochs.starts().size() * 12
                + producers.encodedBytes()
                + transactions.encodedBytes());
        target.put((byte) (partial ? 1 : 0)).putInt(epochs.starts().size());
        epochs.starts().forEach(start -> target.putInt(start.epoch()).putLong(start.startOffset()));
        producers.writeTo(target);
        transactions.writeTo(target);
        return target.array();
    }

    /** The form in which they go to another replica. */
    byte[] encodeForTransfer(long endOffset) {
        byte[] encoded = encode();
        return ByteBuffer.allocate(1 + Long.BYTES + encoded.length)
                .put(TRANSFER_VERSION)
                .putLong(endOffset)
                .put(encoded)
                .array();
    }

    static Histories decodeTransfer(byte[] bytes, long endOffset) {
        ByteBuffer source = ByteBuffer.wrap(bytes);
        var histories = new Histories();
        try {
            byte version = source.get();
            if (version != TRANSFER_VERSION) {
                throw new IllegalArgumentException("The histories have the unknown version " + version);
            }
            long takenAt = source.getLong();
            if (takenAt != endOffset) {
                throw new IllegalArgumentException(
                        "The histories were taken at offset " + takenAt + ", but the log ends at " + endOffset);
            }
            histories.readFrom(source);
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("The histories are cut short", e);
        }
        // Whatever the leader lacks, no replica can do better than it.
        histories.partial = false;
        return histories;
    }

    void readFrom(ByteBuffer source) {
        partial = source.get() == 1;
        var starts = new ArrayList<EpochStart>();
        for (int count = source.getInt(); count > 0; count--) {
            starts.add(new EpochStart(source.getInt(), source.getLong()));
        }
        epochs = new EpochHistory(List.copyOf(starts));
        producers.readFrom(source);
        transactions.readFrom(source);
    }
}
