package dev.headrace.storage;

import static org.apache.kafka.common.record.internal.DefaultRecordBatch.decrementSequence;
import static org.apache.kafka.common.record.internal.DefaultRecordBatch.incrementSequence;

import dev.headrace.storage.ProducerHistory.StoredBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a log knows of one idempotent producer's batches. The log's lock guards it.
 *
 * <p>A client's limit of five requests in flight holds for each connection. While a batch waits at a leader that was cut
 * off, the client may send any number of later ones to other leaders. So beside the latest batches this keeps the last
 * of earlier leader epochs, to give such a retry its offset, and the length of the unbroken run of stored sequences, to
 * recognise it in any case.
 */
final class ProducerState {
    /**
     * Truncation takes only unacknowledged batches, of which a client mostly has at most five. Remembering five more
     * leaves the history whole without reading the log, also where retention or compaction has removed the batches.
     */
    static final int MAX_LATEST = 2 * ProducerHistory.MAX_BATCHES;

    static final int MAX_EPOCH_ENDS = 3 * ProducerHistory.MAX_BATCHES;

    /** Well beyond the time for which clients retry by default: two minutes in Java, five in librdkafka. */
    static final long EPOCH_ENDS_KEPT_MS = 15 * 60_000;

    /** Sequences wrap around, so one that is further behind than this counts as ahead. */
    private static final int HALF_OF_SEQUENCES = 1 << 30;

    private static final int FIXED_BYTES = 4 * Long.BYTES + 3;

    /** One batch of a producer. */
    record Sent(short epoch, int leaderEpoch, StoredBatch batch) {
        private static final int BYTES = 38;

        static Sent of(BatchHeader batch, BatchHeader.Sequenced sequenced) {
            return new Sent(
                    sequenced.epoch(),
                    batch.leaderEpoch(),
                    new StoredBatch(
                            sequenced.baseSequence(),
                            sequenced.lastSequence(),
                            batch.baseOffset(),
                            batch.endOffset(),
                            batch.maxTimestamp()));
        }

        private boolean follows(Sent previous) {
            return epoch == previous.epoch
                    && batch.baseSequence() == incrementSequence(previous.batch.lastSequence(), 1);
        }

        private long sequences() {
            return decrementSequence(batch.lastSequence(), batch.baseSequence()) + 1L;
        }
    }

    /** Oldest first, and empty only before the first batch or when a truncation has taken all. */
    private final List<Sent> latest = new ArrayList<>(2);

    /** Older than the latest, and each among the producer's last five in its leader epoch. Oldest first. */
    private List<Sent> epochEnds = List.of();

    private long epochEndsGrewMs;
    private long lastAppendMs;
    private boolean hasOlderBatches;

    /** The run: this many sequences up to the last are all stored, in one producer epoch, from this offset on. */
    private long runSequences;

    private long runStartOffset;

    void add(Sent sent, long nowMs) {
        if (!latest.isEmpty() && sent.follows(last())) {
            runSequences += sent.sequences();
        } else {
            startRunAt(sent);
        }
        if (latest.size() == MAX_LATEST) {
            retireOldest(nowMs);
        }
        latest.add(sent);
        lastAppendMs = nowMs;
    }

    private void startRunAt(Sent sent) {
        runSequences = sent.sequences();
        runStartOffset = sent.batch().baseOffset();
    }

    private void retireOldest(long nowMs) {
        Sent oldest = latest.remove(0);
        hasOlderBatches = true;
        if (latest.get(ProducerHistory.MAX_BATCHES - 1).leaderEpoch() != oldest.leaderEpoch()) {
            epochEnds = Stream.concat(epochEnds.stream(), Stream.of(oldest))
                    .skip(epochEnds.size() == MAX_EPOCH_ENDS ? 1 : 0)
                    .toList();
            epochEndsGrewMs = nowMs;
        }
    }

    private Sent last() {
        return latest.get(latest.size() - 1);
    }

    boolean hasExpired(long nowMs, long expiryMs) {
        return nowMs - lastAppendMs >= expiryMs;
    }

    /** Returns whether there were any to forget. */
    boolean forgetOldEpochEnds(long nowMs) {
        if (epochEnds.isEmpty() || nowMs - epochEndsGrewMs < EPOCH_ENDS_KEPT_MS) {
            return false;
        }
        epochEnds = List.of();
        return true;
    }

    ProducerHistory history() {
        short epoch = last().epoch();
        int first = latest.size() - 1;
        while (first > 0
                && latest.size() - first < ProducerHistory.MAX_BATCHES
                && latest.get(first - 1).epoch() == epoch) {
            first--;
        }
        var batches = new StoredBatch[latest.size() - first];
        for (int i = 0; i < batches.length; i++) {
            batches[i] = latest.get(first + i).batch();
        }
        return new ProducerHistory(epoch, List.of(batches));
    }

    /** See {@link Log#original}. */
    @Nullable
    StoredBatch original(int baseSequence, int lastSequence) {
        short epoch = last().epoch();
        return Stream.concat(latest.stream(), epochEnds.stream().filter(sent -> isNear(sent, last())))
                .filter(sent -> sent.epoch() == epoch)
                .map(Sent::batch)
                .filter(batch -> batch.baseSequence() == baseSequence && batch.lastSequence() == lastSequence)
                .findFirst()
                .orElseGet(() -> earlierInRun(baseSequence, lastSequence));
    }

    /** Sequences that overlap the latest batches without matching one are no retry, whatever they hold. */
    private @Nullable StoredBatch earlierInRun(int baseSequence, int lastSequence) {
        StoredBatch oldest = latest.get(0).batch();
        int baseBehind = behind(baseSequence);
        int lastBehind = behind(lastSequence);
        boolean stored = oldest.baseOffset() > runStartOffset
                && behind(oldest.baseSequence()) < lastBehind
                && lastBehind <= baseBehind
                && baseBehind < Math.min(runSequences, HALF_OF_SEQUENCES);
        return stored ? StoredBatch.somewhereBelow(oldest.baseOffset(), baseSequence, lastSequence) : null;
    }

    private int behind(int sequence) {
        return decrementSequence(last().batch().lastSequence(), sequence);
    }

    /** Each sequence takes an offset, so those of two batches this close cannot have come round in between. */
    private static boolean isNear(Sent earlier, Sent later) {
        return later.batch().endOffset() - earlier.batch().baseOffset() < HALF_OF_SEQUENCES;
    }

    /** Whether a truncation would leave too little history, though the log may hold more. */
    boolean isShortAfterTruncation(long endOffset) {
        long kept = latest.stream()
                .filter(sent -> sent.batch().endOffset() <= endOffset)
                .count();
        return hasOlderBatches && kept < latest.size() && kept < ProducerHistory.MAX_BATCHES;
    }

    long latestStartOffset() {
        return latest.get(0).batch().baseOffset();
    }

    /**
     * Returns whether anything is left.
     *
     * @param older what the log holds just before the latest batches, oldest first
     */
    boolean truncate(long endOffset, List<Sent> older) {
        Sent formerLast = last();
        latest.removeIf(sent -> sent.batch().endOffset() > endOffset);
        latest.addAll(0, older);
        if (latest.isEmpty()) {
            return false;
        }
        epochEnds = epochEnds.stream()
                .filter(sent -> sent.batch().endOffset() <= latestStartOffset())
                .toList();
        StoredBatch last = last().batch();
        if (last.baseOffset() >= runStartOffset && isNear(last(), formerLast)) {
            runSequences -= decrementSequence(formerLast.batch().lastSequence(), last.lastSequence());
        } else {
            startRunAt(last());
        }
        return true;
    }

    int encodedBytes() {
        return FIXED_BYTES + (latest.size() + epochEnds.size()) * Sent.BYTES;
    }

    void writeTo(ByteBuffer target) {
        target.putLong(lastAppendMs).putLong(epochEndsGrewMs);
        target.putLong(runSequences).putLong(runStartOffset);
        target.put((byte) (hasOlderBatches ? 1 : 0));
        write(latest, target);
        write(epochEnds, target);
    }

    static ProducerState readFrom(ByteBuffer source) {
        var state = new ProducerState();
        state.lastAppendMs = source.getLong();
        state.epochEndsGrewMs = source.getLong();
        state.runSequences = source.getLong();
        state.runStartOffset = source.getLong();
        state.hasOlderBatches = source.get() == 1;
        state.latest.addAll(read(source));
        state.epochEnds = List.copyOf(read(source));
        return state;
    }

    private static void write(List<Sent> batches, ByteBuffer target) {
        target.put((byte) batches.size());
        for (Sent sent : batches) {
            StoredBatch batch = sent.batch();
            target.putShort(sent.epoch()).putInt(sent.leaderEpoch());
            target.putInt(batch.baseSequence()).putInt(batch.lastSequence());
            target.putLong(batch.baseOffset()).putLong(batch.endOffset()).putLong(batch.timestampMs());
        }
    }

    private static List<Sent> read(ByteBuffer source) {
        List<Sent> batches = new ArrayList<>();
        for (int count = source.get(); count > 0; count--) {
            batches.add(new Sent(
                    source.getShort(),
                    source.getInt(),
                    new StoredBatch(
                            source.getInt(), source.getInt(), source.getLong(), source.getLong(), source.getLong())));
        }
        return batches;
    }
}
