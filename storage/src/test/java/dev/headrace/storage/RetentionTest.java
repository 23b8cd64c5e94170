package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.ProducerHistory.StoredBatch;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Deleting old segments, and what a log remembers when they are gone. */
class RetentionTest {
    private static final LogSettings BATCH_PER_SEGMENT = TestLogs.settings(true, 1);

    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void timeExpiresEvenAnIdleActiveSegmentButOnlyBelowTheHighWatermark() throws IOException {
        Log log = node.log(0, TestLogs.with(BATCH_PER_SEGMENT, new LogSettings.Retention(10_000, -1)));
        node.appendEach(log, "a", "b", "c");
        log.markCommitted(2);
        node.advanceMs(10_000);
        assertThat(log.startOffset()).isZero();
        node.advanceMs(1_000);
        assertThat(TestLogs.values(log)).containsExactly("c");

        log.markCommitted(3);
        node.advanceMs(1_000);
        node.cutPower();

        log = node.log(0, TestLogs.FSYNC);
        assertThat(node.segments(0)).isEmpty();
        assertThat(log.startOffset()).isEqualTo(3);
        node.appendEach(log, "d");
        assertThat(TestLogs.readAll(log, 100)).extracting(TestLogs.Read::offset).containsExactly(3L);
    }

    @Test
    void sizeKeepsAtLeastTheLimit() throws IOException {
        Log log = node.log(0, BATCH_PER_SEGMENT);
        node.appendEach(log, "a", "b", "c", "d");
        node.log(0, TestLogs.with(BATCH_PER_SEGMENT, new LogSettings.Retention(-1, log.sizeBytes() / 4 + 1)));
        log.markCommitted(4);
        node.advanceMs(1_000);

        assertThat(TestLogs.values(log)).containsExactly("c", "d");
        assertThat(node.segments(0)).hasSize(2);
    }

    @Test
    void segmentsRollByAge() throws IOException {
        Log log = node.log(
                0,
                new LogSettings(
                        true,
                        new LogSettings.Rolling(1 << 20, 5_000, 4096),
                        LogSettings.Retention.FOREVER,
                        LogSettings.Compaction.OFF,
                        1));
        node.appendEach(log, "a", "b");
        node.advanceMs(5_000);
        node.appendEach(log, "c");

        assertThat(node.segments(0)).hasSize(2);
    }

    @Test
    void aLogThatNobodyHasOpenedIsLeftAlone() throws IOException {
        node.appendEach(node.log(0, TestLogs.with(BATCH_PER_SEGMENT, new LogSettings.Retention(0, 0))), "a", "b");
        node.close();
        node.start();
        node.advanceMs(1_000_000);

        assertThat(node.segments(0)).hasSize(2);
    }

    @Test
    void producersAndEpochsOutliveTheirBatchesUntilTheProducerExpires() throws IOException {
        var settings = new LogSettings(
                true, BATCH_PER_SEGMENT.rolling(), LogSettings.Retention.FOREVER, LogSettings.Compaction.OFF, 60_000);
        Log log = node.log(0, settings);
        for (int sequence = 0; sequence < 7; sequence++) {
            TestLogs.append(log, Batches.idempotent(9, 2, sequence, "v"), sequence / 4);
        }
        assertThat(log.histories().producer(9).last().baseSequence())
                .as("while still queued")
                .isEqualTo(6);
        node.complete(log.advanceStart(7));
        node.advanceMs(59_000);
        node.cutPower();

        log = node.log(0, settings);
        assertThat(log.histories().producer(9).batches())
                .extracting(StoredBatch::baseSequence)
                .containsExactly(2, 3, 4, 5, 6);
        assertThat(log.histories().epochs().starts()).containsExactly(new EpochStart(0, 0), new EpochStart(1, 4));
        node.advanceMs(1_000);
        assertThat(log.histories().producer(9)).isNull();
    }

    @Test
    void truncationRestoresEarlierProducerHistoryFromTheLog() throws IOException {
        Log log = node.log(0, TestLogs.settings(true, 200));
        for (int i = 0; i < 40; i++) {
            TestLogs.append(log, Batches.idempotent(9, i / 20, i % 20, "v"), i / 20);
        }
        node.complete(log.truncateTo(8));

        assertThat(log.histories().producer(9).epoch()).isZero();
        assertThat(log.histories().producer(9).batches())
                .extracting(StoredBatch::baseSequence)
                .containsExactly(3, 4, 5, 6, 7);
        assertThat(log.histories().epochs().starts()).containsExactly(new EpochStart(0, 0));
    }

    @Test
    void theLongestSilentProducerAndTheOldestEpochMakeRoom() {
        var histories = new Histories();
        for (int i = 0; i <= Producers.MAX_PRODUCERS; i++) {
            var sequenced = new BatchHeader.Sequenced(i, (short) 0, 0, 0, false);
            histories.add(
                    new BatchHeader(i, i + 1, 70, Math.min(i, Histories.MAX_EPOCHS), 0, 0, 1, false, sequenced), 0, 1);
        }

        assertThat(histories.producers().find(0, 0, 1)).isNull();
        assertThat(histories.producers().find(1, 0, 1)).isNotNull();
        assertThat(histories.epochs().starts()).hasSize(Histories.MAX_EPOCHS).startsWith(new EpochStart(1, 1));
    }
}
