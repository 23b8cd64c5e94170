package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.protocol.Batches;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store on the real disk, with its own threads. */
class LocalDiskStoreTest {
    private static final StoreOptions SMALL =
            StoreOptions.DEFAULTS.withJournalBytes(1 << 20).withCleanupIntervalMs(5);

    @TempDir
    Path directory;

    @Test
    void keepsWhatWasAppendedAcrossAClose() throws IOException {
        try (var store = JournaledStore.open(directory.resolve("a/b"), SMALL)) {
            TestLogs.append(store.open(TestLogs.id(0), TestLogs.FSYNC), "a", "b");
            TestLogs.append(store.open(TestLogs.id(1), TestLogs.PAGE_CACHE), "c");
        }
        try (var store = JournaledStore.open(directory.resolve("a/b"), SMALL)) {
            assertThat(store.wasClosedCleanly()).isTrue();
            assertThat(TestLogs.values(store.open(TestLogs.id(0), TestLogs.FSYNC)))
                    .containsExactly("a", "b");
            assertThat(TestLogs.values(store.open(TestLogs.id(1), TestLogs.FSYNC)))
                    .containsExactly("c");
        }
    }

    @Test
    void replaysACopyThatHasOnlyTheJournal(@TempDir Path copy) throws IOException {
        try (var store = JournaledStore.open(directory, SMALL)) {
            Files.copy(directory.resolve("checkpoint"), copy.resolve("checkpoint"));
            Log log = store.open(TestLogs.id(0), TestLogs.FSYNC);
            TestLogs.append(log, "a", "b");
            store.submit();
            eventually(() -> log.syncedOffset() == 2);
            Files.copy(directory.resolve("journal"), copy.resolve("journal"));
        }
        // The journal may have grown between the copy's start and its end.
        Files.write(copy.resolve("journal"), new byte[1 << 20], StandardOpenOption.APPEND);
        try (var store = JournaledStore.open(copy, SMALL)) {
            assertThat(store.wasClosedCleanly()).isFalse();
            assertThat(TestLogs.values(store.open(TestLogs.id(0), TestLogs.FSYNC)))
                    .containsExactly("a", "b");
        }
    }

    @Test
    void takesABatchFarLargerThanTheJournal() throws IOException {
        String large = "x".repeat(40 << 20);
        try (var store = JournaledStore.open(directory, SMALL)) {
            Log log = store.open(TestLogs.id(0), TestLogs.FSYNC);
            TestLogs.append(log, large);
            store.submit();
            eventually(() -> log.writtenOffset() == 1);
            TestLogs.append(log, "after");
            store.submit();
            eventually(() -> log.syncedOffset() == 2);

            assertThat(TestLogs.values(log).equals(List.of(large, "after"))).isTrue();
            assertThat(Files.size(directory.resolve("journal"))).isLessThanOrEqualTo(1 << 20);
        }
    }

    @Test
    void sliceOutlivesItsSegmentAndCanBeSentFromItsFile() throws IOException {
        try (var store = JournaledStore.open(directory, SMALL)) {
            Log log = store.open(TestLogs.id(0), TestLogs.FSYNC);
            TestLogs.append(log, "a");
            store.submit();
            eventually(() -> log.writtenOffset() == 1);
            try (LogSlice slice = log.read(new ReadRange(0, 1, 1000, true))) {
                store.delete(TestLogs.id(0)).join();

                assertThat(directory.resolve("segments")).isEmptyDirectory();
                ByteBuffer sent = ByteBuffer.allocate(slice.sizeBytes());
                slice.file().read(sent, slice.filePosition());
                assertThat(TestLogs.text(MemoryRecords.readableRecords(sent.flip())
                                .records()
                                .iterator()
                                .next()
                                .value()))
                        .isEqualTo("a");
            }
        }
    }

    @Test
    void readersKeepUpWithAppendsCompactionAndCheckpoints() throws Exception {
        int records = 3_000;
        var compacted = new LogSettings.Compaction(true, 0.1, 0, Long.MAX_VALUE, 0);
        try (var store =
                JournaledStore.open(directory, SMALL.withMaxOpenFiles(2).withJournalBytes(128 << 10))) {
            List<Log> logs = IntStream.range(0, 4)
                    .mapToObj(i ->
                            store.open(TestLogs.id(i), TestLogs.with(TestLogs.settings(i < 3, 16_000), compacted)))
                    .toList();
            logs.forEach(log -> log.onChange(() -> log.markCommitted(log.writtenOffset())));
            var stop = new AtomicBoolean();
            var reader = CompletableFuture.runAsync(() -> readUntil(stop, logs));
            try {
                for (int i = 0; i < records; i++) {
                    for (Log log : logs) {
                        TestLogs.append(log, Batches.record(i, "key" + i % 50, Integer.toString(i)));
                    }
                    store.submit();
                }
                eventually(
                        () -> store.counters().compactions() >= 4 && logs.get(0).syncedOffset() == records);
            } finally {
                stop.set(true);
            }
            reader.get();
            assertThat(store.failure()).isNull();
            assertThat(logs).allMatch(log -> log.damage() == null);
        }
        assertThat(StoreInspector.verify(Disk.local(), directory).findings()).isEmpty();
        try (var store = JournaledStore.open(directory, SMALL)) {
            for (int i = 0; i < 4; i++) {
                assertThat(TestLogs.values(store.open(TestLogs.id(i), TestLogs.FSYNC)))
                        .containsAll(IntStream.range(records - 50, records)
                                .mapToObj(Integer::toString)
                                .toList());
            }
        }
    }

    @Test
    void saysWhyADirectoryCannotBeUsed() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));

        assertThatThrownBy(() -> JournaledStore.open(file, SMALL))
                .hasMessageContainingAll(file.toString(), "writable by this user")
                .hasMessageNotContaining("\n");
    }

    private static void readUntil(AtomicBoolean stop, List<Log> logs) {
        try {
            while (!stop.get()) {
                for (Log log : logs) {
                    assertThat(TestLogs.readAll(log, 2_000))
                            .allMatch(read -> read.value().equals(Long.toString(read.offset())));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void eventually(BooleanSupplier condition) {
        await().pollInterval(5, TimeUnit.MILLISECONDS)
                .atMost(2, TimeUnit.MINUTES)
                .until(condition::getAsBoolean);
    }
}
