package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one log was given and has promised, against which the real one is checked. */
final class LogModel {
    static final int PRODUCERS = 3;

    /** A batch as it was appended. The producer is -1 for none. */
    record Appended(
            long baseOffset,
            int leaderEpoch,
            int producer,
            short producerEpoch,
            int sequence,
            List<TestLogs.Read> records) {
        long endOffset() {
            return baseOffset + records.size();
        }

        StoredBatch stored() {
            long timestamp =
                    records.stream().mapToLong(TestLogs.Read::timestampMs).max().orElseThrow();
            return new StoredBatch(sequence, sequence + records.size() - 1, baseOffset, endOffset(), timestamp);
        }
    }

    final boolean compacted;
    final boolean expires;
    final List<Appended> batches = new ArrayList<>();

    /** The log must end in [synced, end] after a loss of power, and in [written, end] after that of the process. */
    long end;

    long synced;
    long written;

    /** The log must start in [minStart, maxStart]. */
    long minStart;

    long maxStart;
    long committed;

    private final List<EpochStart> epochs = new ArrayList<>();
    private final int[] truncatedBatches = new int[PRODUCERS];

    LogModel(boolean compacted, boolean expires) {
        this.compacted = compacted;
        this.expires = expires;
    }

    void append(Appended batch) {
        batches.add(batch);
        end = batch.endOffset();
        if (epochs.isEmpty() || epochs.get(epochs.size() - 1).epoch() < batch.leaderEpoch()) {
            epochs.add(new EpochStart(batch.leaderEpoch(), batch.baseOffset()));
        }
    }

    void commit(long offset) {
        committed = Math.max(committed, offset);
        maxStart = expires ? Math.max(maxStart, committed) : maxStart;
    }

    /** Withdraws the promises beyond the offset, and returns the lowest end that the truncation may leave. */
    long beginTruncation(long offset) {
        long kept = batches.stream()
                .mapToLong(Appended::endOffset)
                .filter(each -> each <= offset)
                .max()
                .orElse(0);
        batches.stream()
                .filter(batch -> batch.endOffset() > offset && batch.producer() >= 0)
                .forEach(batch -> truncatedBatches[batch.producer()]++);
        synced = Math.min(synced, kept);
        written = Math.min(written, kept);
        minStart = Math.min(minStart, kept);
        return kept;
    }

    /** From now on the log has to have exactly what lies below this end. */
    void settleAt(long endOffset) {
        batches.removeIf(batch -> batch.endOffset() > endOffset);
        epochs.removeIf(epoch -> epoch.startOffset() >= endOffset);
        end = endOffset;
        synced = endOffset;
        written = endOffset;
        committed = Math.min(committed, endOffset);
        maxStart = Math.min(maxStart, endOffset);
    }

    void checkRecovered(Log log, boolean lostPower) throws IOException {
        assertThat(log.endOffset()).as("end").isBetween(lostPower ? synced : Math.max(synced, written), end);
        assertThat(log.syncedOffset()).as("synced offset").isEqualTo(log.endOffset());
        settleAt(log.endOffset());
        check(log);
        minStart = log.startOffset();
    }

    void check(Log log) throws IOException {
        assertThat(log.damage()).isNull();
        assertThat(log.endOffset()).as("end").isEqualTo(end);
        assertThat(log.startOffset()).as("start").isBetween(minStart, maxStart);
        assertThat(log.histories().epochs().starts()).isEqualTo(epochs);
        for (int producer = 0; producer < PRODUCERS; producer++) {
            checkProducer(producer, log.histories().producer(producer));
        }
        List<TestLogs.Read> actual = TestLogs.readAll(log, 700);
        List<TestLogs.Read> expected = batches.stream()
                .flatMap(batch -> batch.records().stream())
                .filter(record -> record.offset() >= log.startOffset() && record.offset() < log.writtenOffset())
                .toList();
        assertThat(actual).isEqualTo(compacted ? withoutRemovable(expected, new HashSet<>(actual)) : expected);
        checkTimeLookups(log, actual);
    }

    /** Compaction may take what a committed record has replaced, and a tombstone once nothing older is left. */
    private List<TestLogs.Read> withoutRemovable(List<TestLogs.Read> all, Set<TestLogs.Read> present) {
        var lastCommitted = new HashMap<String, Long>();
        all.stream()
                .filter(record -> record.offset() < committed)
                .forEach(record -> lastCommitted.put(record.key(), record.offset()));
        var keysSeen = new HashSet<String>();
        var required = new ArrayList<TestLogs.Read>();
        for (TestLogs.Read record : all) {
            boolean replaced = record.offset() < lastCommitted.getOrDefault(record.key(), -1L);
            boolean spentTombstone =
                    record.value() == null && record.offset() < committed && !keysSeen.contains(record.key());
            if (present.contains(record) || !(replaced || spentTombstone)) {
                required.add(record);
                keysSeen.add(record.key());
            }
        }
        return required;
    }

    private void checkProducer(int producer, ProducerHistory actual) {
        List<Appended> sent =
                batches.stream().filter(batch -> batch.producer() == producer).toList();
        if (truncatedBatches[producer] > ProducerHistory.MAX_BATCHES && (compacted || expires)) {
            // What it had to look for in the log may have been deleted, but it must not invent anything.
            for (StoredBatch batch : actual == null ? List.<StoredBatch>of() : actual.batches()) {
                assertThat(sent)
                        .anyMatch(real ->
                                real.baseOffset() == batch.baseOffset() && real.sequence() == batch.baseSequence());
            }
        } else if (sent.isEmpty()) {
            assertThat(actual).isNull();
        } else {
            short epoch = sent.get(sent.size() - 1).producerEpoch();
            List<StoredBatch> latest =
                    sent.subList(Math.max(0, sent.size() - ProducerHistory.MAX_BATCHES), sent.size()).stream()
                            .filter(batch -> batch.producerEpoch() == epoch)
                            .map(Appended::stored)
                            .toList();
            assertThat(actual).isEqualTo(new ProducerHistory(epoch, latest));
        }
    }

    private static void checkTimeLookups(Log log, List<TestLogs.Read> records) throws IOException {
        if (records.isEmpty()) {
            assertThat(log.latestByTimestamp(Long.MAX_VALUE)).isEmpty();
            return;
        }
        long limit = records.get(records.size() * 3 / 4).offset();
        long timestamp = records.get(records.size() / 2).timestampMs();
        List<TestLogs.Read> below =
                records.stream().filter(record -> record.offset() < limit).toList();
        assertThat(log.firstAtOrAfter(timestamp, limit).map(TimestampMatch::offset))
                .isEqualTo(below.stream()
                        .filter(record -> record.timestampMs() >= timestamp)
                        .findFirst()
                        .map(TestLogs.Read::offset));
        assertThat(log.latestByTimestamp(limit).map(TimestampMatch::offset))
                .isEqualTo(below.stream()
                        .reduce((a, b) -> b.timestampMs() > a.timestampMs() ? b : a)
                        .map(TestLogs.Read::offset));
    }
}
