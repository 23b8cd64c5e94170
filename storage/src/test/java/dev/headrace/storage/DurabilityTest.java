package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each offset promises, and what happens when the disk fails or fills up. */
class DurabilityTest {
    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void syncedBatchesSurviveAPowerCutAndOnlyThoseAreCalledSynced() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "synced");
        node.threads.stall(SeededThreads.Role.JOURNAL);
        node.appendEach(log, "only written");
        assertThat(log.writtenOffset()).isEqualTo(2);
        assertThat(log.syncedOffset()).isEqualTo(1);

        node.cutPower();

        assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("synced");
        assertThat(node.store.wasClosedCleanly()).isFalse();
    }

    @Test
    void appendsToManyLogsShareOneSync() throws IOException {
        node.start();
        node.appendEach(node.log(0, TestLogs.FSYNC), "lets the journal grow");
        long syncsBefore = node.disk.syncs();
        var logs = new ArrayList<Log>();
        for (int i = 1; i <= 100; i++) {
            logs.add(node.log(i, TestLogs.FSYNC));
            TestLogs.append(logs.get(i - 1), "a");
        }
        node.settle();

        assertThat(logs).allMatch(log -> log.syncedOffset() == 1);
        assertThat(node.disk.syncs() - syncsBefore).isEqualTo(1);
    }

    @Test
    void pageCacheLogsAreWrittenWhileEverySyncHangsAndSurviveAKill() throws IOException {
        Log log = node.log(0, TestLogs.settings(false, 100));
        node.threads.stall(SeededThreads.Role.JOURNAL, SeededThreads.Role.CHECKPOINTER);
        node.appendEach(log, "a", "b", "c");
        assertThat(log.writtenOffset()).isEqualTo(3);
        assertThat(log.syncedOffset()).isZero();

        node.kill();
        node.start();
        node.cutPower();

        assertThat(TestLogs.values(node.log(0, TestLogs.PAGE_CACHE))).containsExactly("a", "b", "c");
    }

    @Test
    void pageCacheLogsAreSyncedInTime() throws IOException {
        Log log = node.log(0, TestLogs.PAGE_CACHE);
        node.appendEach(log, "a");
        node.advanceMs(Checkpointer.MAX_INTERVAL_MS);

        assertThat(log.syncedOffset()).isEqualTo(1);
        assertThat(node.store.counters().journalSyncTimes().count()).isZero();
    }

    @Test
    void pageCacheWritesWaitWhenTooMuchIsUnsynced() throws IOException {
        node.options = node.options.withMaxUnsyncedBytes(1_000);
        Log log = node.log(0, TestLogs.PAGE_CACHE);
        node.threads.stall(SeededThreads.Role.CHECKPOINTER);
        node.appendEach(log, "x".repeat(600), "x".repeat(600), "waits");
        assertThat(log.writtenOffset()).isEqualTo(2);

        node.threads.stall();
        node.settle();
        assertThat(log.writtenOffset()).isEqualTo(3);
    }

    @Test
    void journaledWritesWaitWhenTheJournalFallsFarBehind() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        Log other = node.log(1, TestLogs.PAGE_CACHE);
        node.threads.stall(SeededThreads.Role.JOURNAL);
        node.appendEach(log, "x".repeat(32 << 20), "waits");
        node.appendEach(other, "goes on");
        assertThat(log.writtenOffset()).isEqualTo(1);
        assertThat(other.writtenOffset()).isEqualTo(1);

        node.threads.stall();
        node.settle();
        assertThat(log.syncedOffset()).isEqualTo(2);
    }

    @Test
    void switchingToFsyncNeverVouchesForUnsyncedEarlierBatches() throws IOException {
        Log log = node.log(0, TestLogs.PAGE_CACHE);
        node.threads.stall(SeededThreads.Role.CHECKPOINTER);
        node.appendEach(log, "bypassed");
        node.log(0, TestLogs.FSYNC);
        node.settle();
        node.appendEach(log, "journaled");
        assertThat(log.syncedOffset()).isZero();

        node.threads.stall();
        node.settle();
        assertThat(log.syncedOffset()).isEqualTo(2);
        node.cutPower();
        assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("bypassed", "journaled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"journal", ".log", "checkpoint.next", "segments", "logs"})
    void aFailedSyncStopsTheStoreForGood(String name) throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a");
        var failureSeen = new AtomicBoolean();
        log.onChange(() -> failureSeen.set(node.store.failure() != null));
        node.disk.failNextSync(path -> path.toString().endsWith(name));
        node.appendEach(log, "b");
        CompletableFuture<Void> change = log.advanceStart(0);
        node.settle();

        assertThat(node.store.failure()).contains("/data/logs", "Input/output error", "restart");
        assertThat(failureSeen).isTrue();
        assertThat(change).isCompletedExceptionally();
        long synced = log.syncedOffset();
        long changes = node.disk.changes();
        node.appendEach(log, "c");
        node.advanceMs(2 * Checkpointer.MAX_INTERVAL_MS);
        assertThat(log.syncedOffset()).isEqualTo(synced).isEqualTo(name.equals("journal") ? 1 : 2);
        assertThat(TestLogs.values(log)).containsExactly("a", "b");
        assertThat(node.store.delete(TestLogs.id(0))).isCompletedExceptionally();
        node.close();
        assertThat(node.disk.changes()).isEqualTo(changes);
    }

    @Test
    void recoveryWritesAgainWhatAFailedSyncLeftOnlyInThePageCache() throws IOException {
        node.appendEach(node.log(0, TestLogs.PAGE_CACHE), "a");
        node.disk.failNextSync(path -> path.toString().endsWith(".log"));
        node.close();
        assertThat(node.log(0, TestLogs.PAGE_CACHE).syncedOffset()).isEqualTo(1);

        node.cutPower();

        assertThat(TestLogs.values(node.log(0, TestLogs.PAGE_CACHE))).containsExactly("a");
    }

    @Test
    void aFullDiskStopsTheStoreAndLosesNothing() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a");
        node.disk.leaveFree(10);
        node.appendEach(log, "b");
        assertThat(node.store.failure()).contains("No space left");
        assertThat(log.writtenOffset()).isEqualTo(1);

        node.cutPower();
        node.disk.leaveFree(1 << 20);
        assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("a");
    }

    @Test
    void nearlyFullCountsQueuedBytesAndClearsOnlyWithRoomToSpare() throws IOException {
        node.options = node.options.withReserveBytes(1_000_000);
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "lets the journal grow");
        leaveFree(1_100_000);
        assertThat(node.store.space().nearlyFull()).isFalse();

        TestLogs.append(log, "x".repeat(100_000));
        assertThat(node.store.space().nearlyFull()).isTrue();
        node.advanceMs(Checkpointer.MAX_INTERVAL_MS);
        assertThat(TestLogs.values(log)).hasSize(2);

        leaveFree(1_100_000);
        assertThat(node.store.space().nearlyFull()).isTrue();
        leaveFree(1_300_000);
        assertThat(node.store.space().nearlyFull()).isFalse();
    }

    @Test
    void onlyTheDefaultReserveShrinksOnASmallDisk() throws IOException {
        node.disk.setCapacity(100 << 20);
        node.start();
        assertThat(node.store.space().nearlyFull()).isFalse();
        node.close();

        node.options = node.options.withReserveBytes(Long.MAX_VALUE);
        node.start();
        assertThat(node.store.space().nearlyFull()).isTrue();
    }

    @Test
    void spaceIsKeptForCompactionAndReplay() throws IOException {
        node.options = node.options.withReserveBytes(0);
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "x".repeat(100_000));
        leaveFree(90_000);
        assertThat(node.store.space().nearlyFull())
                .as("while the journal holds the batch")
                .isTrue();
        node.complete(log.advanceStart(0));
        leaveFree(90_000);
        assertThat(node.store.space().nearlyFull()).isFalse();

        node.log(0, TestLogs.with(TestLogs.FSYNC, new LogSettings.Compaction(true, 0.5, 0, Long.MAX_VALUE, 0)));
        leaveFree(90_000);
        assertThat(node.store.space().nearlyFull()).isTrue();
    }

    @Test
    void unwrittenLogsCostNoIoAndIdleOnesNoOpenFileOrTimer() throws IOException {
        node.options = node.options.withMaxOpenFiles(10);
        node.start();
        long operations = node.disk.changes() + node.disk.reads();
        for (int i = 0; i < 1_000; i++) {
            node.log(i, TestLogs.FSYNC);
        }
        assertThat(node.disk.changes() + node.disk.reads()).isEqualTo(operations);

        for (int i = 0; i < 100; i++) {
            node.appendEach(node.log(i, TestLogs.FSYNC), "a");
        }
        assertThat(node.disk.openFiles()).isEqualTo(10 + 1);
        for (int second = 0; second < 70; second++) {
            node.advanceMs(1_000);
        }
        long changes = node.disk.changes();
        node.advanceMs(100_000);

        assertThat(node.disk.changes()).isEqualTo(changes);
        assertThat(node.disk.openFiles()).as("the journal alone").isEqualTo(1);
        assertThat(node.clock.pendingTasks()).isEqualTo(1);
        assertThat(node.disk.list(SimulatedStore.LAYOUT.segments())).hasSize(100);
    }

    @Test
    void recoveryReadsNoMoreForMoreStoredData() throws IOException {
        assertThat(readsToRecoverAfter(2_000)).isEqualTo(readsToRecoverAfter(20));
    }

    private static long readsToRecoverAfter(int batches) throws IOException {
        try (var node = new SimulatedStore()) {
            Log log = node.log(0, TestLogs.settings(true, 1 << 30));
            node.appendEach(log, Collections.nCopies(batches, "x".repeat(1_000)).toArray(String[]::new));
            node.complete(log.advanceStart(0));
            node.appendEach(log, "in the journal");
            node.cutPower();
            long before = node.disk.reads();
            assertThat(node.log(0, TestLogs.FSYNC).endOffset()).isEqualTo(batches + 1);
            return node.disk.reads() - before;
        }
    }

    @Test
    void replayBringsBackNothingThatWasTruncatedOrDeleted() throws IOException {
        Log truncated = node.log(0, TestLogs.FSYNC);
        node.appendEach(truncated, "a", "b", "c");
        node.appendEach(node.log(1, TestLogs.FSYNC), "old", "old");
        node.appendEach(node.log(2, TestLogs.FSYNC), "deleted");
        node.complete(truncated.truncateTo(1));
        node.appendEach(truncated, "B");
        node.complete(node.store.delete(TestLogs.id(2)));
        CompletableFuture<Void> deleted = node.store.delete(TestLogs.id(1));
        node.appendEach(node.log(1, TestLogs.FSYNC), "new");
        assertThat(deleted).isCompleted();

        node.cutPower();

        assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("a", "B");
        assertThat(node.store.logIds()).containsExactlyInAnyOrder(TestLogs.id(0), TestLogs.id(1));
        assertThat(TestLogs.values(node.log(1, TestLogs.FSYNC))).containsExactly("new");
        assertThat(node.segments(2)).isEmpty();
    }

    @Test
    void aFirstStartMayBeInterruptedAnywhere() throws IOException {
        node.start();
        long changes = node.disk.changes();
        for (int seed = 0; seed < 50 * changes; seed++) {
            try (var fresh = new SimulatedStore(seed)) {
                fresh.disk.killAtChange(1 + seed % changes);
                assertThatThrownBy(() -> JournaledStore.open(
                                fresh.disk,
                                SimulatedStore.DIRECTORY,
                                fresh.options,
                                fresh.threads.threads(),
                                new Random(1)))
                        .hasMessageContaining("machine is down");
                if (seed >= changes) {
                    fresh.disk.cutPower();
                }
                fresh.appendEach(fresh.log(0, TestLogs.FSYNC), "a");
                fresh.cutPower();

                assertThat(TestLogs.values(fresh.log(0, TestLogs.FSYNC)))
                        .as("seed %d", seed)
                        .containsExactly("a");
            }
        }
    }

    @Test
    void batchesBeyondATornOneNeverReappearBehindItsReplacement() throws IOException {
        node.appendEach(node.log(0, TestLogs.PAGE_CACHE), "kept");
        node.close();
        node.appendEach(node.log(0, TestLogs.PAGE_CACHE), "torn", "gone");
        node.kill();
        Path segment = node.segments(0).get(0);
        node.overwrite(segment, node.find(segment, "torn"), new byte[4]);
        try (DiskFile file = node.disk.open(segment, Disk.Access.WRITE)) {
            file.sync();
        }

        node.appendEach(node.log(0, TestLogs.FSYNC), "same");
        node.cutPower();

        assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("kept", "same");
    }

    private void leaveFree(long bytes) {
        node.disk.leaveFree(bytes);
        node.advanceMs(1_000);
    }
}
