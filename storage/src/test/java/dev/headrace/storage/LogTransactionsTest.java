package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.records.Marker;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LogTransactionsTest {
    /** Every batch gets a segment of its own. */
    private static final LogSettings COMPACTED =
            TestLogs.with(TestLogs.settings(true, 1), new LogSettings.Compaction(true, 0, 0, Long.MAX_VALUE, 10_000));

    private final SimulatedStore node = new SimulatedStore();
    private Log log;

    @AfterEach
    void close() {
        node.close();
    }

    private void write(long producerId, String key, String value) {
        var record = Batches.record(node.clock.wallClockMs(), key, value);
        TestLogs.append(
                log,
                Unpooled.wrappedBuffer(MemoryRecords.withTransactionalRecords(
                                Compression.NONE, producerId, (short) 0, (int) log.endOffset(), record)
                        .buffer()),
                0);
    }

    private void writePlain(String key, String value) {
        TestLogs.append(log, Batches.record(node.clock.wallClockMs(), key, value));
    }

    private void commit(long producerId) {
        TestLogs.append(log, new Marker(producerId, (short) 0, true, 3, false).toBatch(1), 0);
    }

    private void abort(long producerId) {
        TestLogs.append(log, new Marker(producerId, (short) 1, false, 4, true).toBatch(1), 0);
    }

    private void acknowledgeAndWait(long durationMs) {
        node.settle();
        log.markCommitted(log.endOffset());
        node.advanceMs(durationMs);
    }

    private List<Long> storedOffsets() throws IOException {
        return TestLogs.readAll(log, 1).stream().map(TestLogs.Read::offset).toList();
    }

    @Test
    void aTransactionHoldsTheStableOffsetUntilItsMarkerIsBelowTheHighWatermark() throws IOException {
        log = node.log(0, TestLogs.FSYNC);
        writePlain("k", "before");
        write(7, "k", "inside");
        commit(7);
        node.settle();

        assertThat(log.transactions().stableOffset(0)).isZero();
        assertThat(log.transactions().stableOffset(2)).isEqualTo(1);
        assertThat(log.transactions().stableOffset(3)).isEqualTo(3);
    }

    @Test
    void anAbortIsNotStableWhileItsMarkerIsQueuedThoughItIsAcknowledged() throws IOException {
        log = node.log(0, TestLogs.FSYNC);
        write(7, "k", "aborted");
        node.settle();
        abort(7);
        log.markCommitted(2);

        assertThat(TestLogs.committedValues(log)).isEmpty();
    }

    @Test
    void truncatingAMarkerReopensItsTransactionAndRestoresTheOneBefore() throws IOException {
        log = node.log(0, TestLogs.FSYNC);
        commit(7);
        write(7, "k", "v");
        Standing before = log.transactions().of(7);
        abort(7);
        node.close();
        log = node.log(0, TestLogs.FSYNC);

        node.complete(log.truncateTo(2));

        assertThat(log.transactions().of(7)).isEqualTo(before);
        commit(7);
        acknowledgeAndWait(0);
        assertThat(TestLogs.committedValues(log)).containsExactly("v");
    }

    @Test
    void aProducerOutlivesItsExpiryOnlyWhileItsTransactionIsOpen() throws IOException {
        LogSettings base = TestLogs.FSYNC;
        log = node.log(0, new LogSettings(true, base.rolling(), base.retention(), base.compaction(), 5_000));
        write(7, "k", "open");
        write(8, "k", "ended");
        commit(8);

        acknowledgeAndWait(6_000);

        assertThat(log.histories().producer(7)).isNotNull();
        assertThat(log.transactions().producers())
                .extracting(ProducerSummary::producerId)
                .containsExactly(7L);
    }

    @Test
    void aCrowdOfProducersDoesNotPushOutOneWithAnOpenTransaction() throws IOException {
        log = node.log(0, TestLogs.FSYNC);
        write(0, "k", "open");
        for (int id = 1; id <= Producers.MAX_PRODUCERS; id++) {
            var batch = MemoryRecords.withIdempotentRecords(Compression.NONE, id, (short) 0, 0, Batches.records("v"));
            TestLogs.append(log, Unpooled.wrappedBuffer(batch.buffer()), 0);
        }

        assertThat(log.histories().producer(0)).isNotNull();
        assertThat(log.histories().producer(1)).isNull();
    }

    @Test
    void compactionWaitsForAnOpenTransactionAndItsAbortReplacesNothing() throws IOException {
        log = node.log(0, COMPACTED);
        writePlain("a", "committed");
        write(7, "a", "aborted");
        writePlain("b", "1");
        writePlain("b", "2");
        writePlain("z", "1");
        acknowledgeAndWait(1_000);
        assertThat(storedOffsets()).containsExactly(0L, 1L, 2L, 3L, 4L);

        abort(7);
        acknowledgeAndWait(1_000);

        assertThat(storedOffsets()).containsExactly(0L, 3L, 4L, 5L);
        assertThat(TestLogs.committedValues(log)).containsExactly("committed", "2", "1");
    }

    @Test
    void aMarkerGoesAfterItsRecordsItsRetentionAndEveryReplicasCompaction() throws IOException {
        node.tombstoneLimitOffset = 0;
        log = node.log(
                0,
                TestLogs.with(TestLogs.settings(true, 1 << 20), new LogSettings.Compaction(true, 0, 0, 1_000, 10_000)));
        write(7, "a", "stays");
        commit(7);
        write(7, "b", "aborted");
        abort(7);
        write(8, "c", "replaced");
        commit(8);
        writePlain("c", "latest");
        acknowledgeAndWait(2_000);
        node.advanceMs(20_000);
        assertThat(storedOffsets()).containsExactly(0L, 1L, 3L, 5L, 6L);

        log.allowTombstoneRemovalBelow(4);
        node.advanceMs(1_000);
        assertThat(storedOffsets()).containsExactly(0L, 1L, 5L, 6L);

        log.allowTombstoneRemovalBelow(100);
        write(9, "d", "aborted");
        abort(9);
        writePlain("e", "last");
        acknowledgeAndWait(2_000);
        assertThat(storedOffsets()).containsExactly(0L, 1L, 6L, 8L, 9L);
        node.advanceMs(11_000);
        assertThat(storedOffsets()).containsExactly(0L, 1L, 6L, 9L);
    }

    @Test
    void aSliceKeepsItsAbortedTransactionsWhileCompactionDropsThem() throws IOException {
        log = node.log(0, COMPACTED);
        write(7, "a", "aborted");
        abort(7);
        acknowledgeAndWait(0);

        try (LogSlice slice = log.read(new ReadRange(0, 2, 1, true).withAborted())) {
            node.advanceMs(1_000);
            assertThat(storedOffsets()).containsExactly(1L);
            assertThat(slice.aborted()).containsExactly(new AbortedTransaction(7, 0, 1));
        }
    }

    @Test
    void aLongListMovesToAFileWhichIsRebuiltWhenDamagedAndGoesWithItsSegment() throws IOException {
        log = node.log(0, TestLogs.settings(true, 1 << 30));
        write(1, "k", "aborted in the next segment");
        List<String> committed = new ArrayList<>();
        for (int i = 0; i < SegmentAborts.MAX_BEFORE_ROLLING; i++) {
            write(7, "k", "aborted");
            abort(7);
            if (i % 1000 == 0) {
                committed.add("v" + i);
                write(7, "k", "v" + i);
                commit(7);
            }
        }
        acknowledgeAndWait(1_000);
        writePlain("k", "rolls");
        committed.add("rolls");
        acknowledgeAndWait(1_000);
        assertThat(node.segments(0)).hasSize(2);
        assertThat(node.files(0, ".aborted")).as("while a transaction is open").isEmpty();
        abort(1);
        acknowledgeAndWait(1_000);
        node.close();
        Path file = node.files(0, ".aborted").get(0);
        assertThat(node.disk.size(SimulatedStore.LAYOUT.checkpoint())).isLessThan(4_000);
        log = node.log(0, TestLogs.FSYNC);
        assertThat(TestLogs.committedValues(log)).isEqualTo(committed);
        node.close();
        assertThat(node.verify().findings()).isEmpty();

        node.overwrite(file, 23, new byte[] {9});
        assertThat(node.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.REPAIRABLE);
        log = node.log(0, TestLogs.FSYNC);
        assertThat(TestLogs.committedValues(log)).isEqualTo(committed);

        node.complete(log.advanceStart(log.endOffset() - 1));
        assertThat(node.files(0, ".aborted")).isEmpty();
    }

    @Test
    void aCopyThatLearnsLateOfATransactionAcrossAFiledSegmentTakesItsAbort() throws IOException {
        Log leader = node.log(1, TestLogs.FSYNC);
        Log copy = node.log(0, TestLogs.settings(true, 12_000));
        log = leader;
        write(1, "k", "deleted before the copy began");
        node.complete(copy.advanceStart(1));
        for (Log each : List.of(leader, copy)) {
            log = each;
            for (int i = 0; i < 2 * SegmentAborts.MIN_TO_FILE; i++) {
                write(7, "k", "aborted");
                abort(7);
            }
            acknowledgeAndWait(1_000);
        }
        assertThat(node.files(0, ".aborted")).isNotEmpty();
        node.complete(copy.histories().adopt(leader.histories().encode()));

        write(1, "k", "aborted");
        abort(1);
        writePlain("k", "last");
        acknowledgeAndWait(0);

        assertThat(TestLogs.committedValues(copy)).containsExactly("last");
    }

    @Test
    void aPageCacheLogJournalsFromItsFirstTransactionUntilLongAfterItsLast() throws IOException {
        log = node.log(0, TestLogs.PAGE_CACHE);
        node.appendEach(log, "plain");
        assertThat(log.syncedOffset()).isZero();

        write(7, "k", "v");
        node.settle();
        commit(7);
        node.settle();
        assertThat(log.syncedOffset()).isEqualTo(3);

        node.advanceMs(LogTail.JOURNALED_AFTER_TRANSACTION_MS + 1_000);
        node.appendEach(log, "plain");
        assertThat(log.syncedOffset()).isEqualTo(3);
    }
}
