package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.headrace.protocol.FakeScheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A store on a simulated disk and clock, which a test can crash and start again. */
final class SimulatedStore implements AutoCloseable {
    static final Path DIRECTORY = Path.of("/data/logs");
    static final Layout LAYOUT = new Layout(DIRECTORY);

    static {
        // Every simulated crash makes the store log a failure, which is of use only when one seed is replayed.
        if (Long.getLong("storage.seed") == null) {
            ((Logger) LoggerFactory.getLogger("dev.headrace.storage")).setLevel(Level.OFF);
        }
    }

    final SimulatedDisk disk;
    final FakeScheduler clock = new FakeScheduler();
    final SeededThreads threads;

    StoreOptions options = StoreOptions.DEFAULTS.withJournalBytes(256 << 10).withCleanupIntervalMs(1_000);
    long tombstoneLimitOffset = Long.MAX_VALUE;
    JournaledStore store;

    private final Random random;

    SimulatedStore() {
        this(1);
    }

    SimulatedStore(long seed) {
        this.random = new Random(seed);
        this.disk = new SimulatedDisk(random.nextLong());
        this.threads = new SeededThreads(random.nextLong(), clock);
    }

    void start() throws IOException {
        disk.restart();
        store = JournaledStore.open(disk, DIRECTORY, options, threads.threads(), random);
    }

    /** Opens a log, and first the store if it is not running. */
    Log log(int index, LogSettings settings) throws IOException {
        if (store == null) {
            start();
        }
        Log log = store.open(TestLogs.id(index), settings);
        log.allowTombstoneRemovalBelow(tombstoneLimitOffset);
        return log;
    }

    /** Lets the store do all that it can without time passing. */
    void settle() {
        store.submit();
        threads.runAll();
    }

    void advanceMs(long durationMs) {
        settle();
        clock.advanceMs(durationMs);
        settle();
    }

    void complete(CompletableFuture<Void> future) {
        settle();
        assertThat(future).isCompleted();
    }

    /** Appends each value as a batch, in a write of its own. */
    void appendEach(Log log, String... values) {
        for (String value : values) {
            TestLogs.append(log, value);
            settle();
        }
    }

    /** Ends the process, and leaves the disk ready to be looked at. */
    void kill() {
        disk.kill();
        close();
        disk.restart();
    }

    void cutPower() {
        disk.cutPowerLosingEverythingUnsynced();
        kill();
    }

    /** The segment files, oldest first. */
    List<Path> segments(int log) throws IOException {
        return files(log, ".log");
    }

    List<Path> files(int log, String suffix) throws IOException {
        return disk.list(LAYOUT.segments()).stream()
                .filter(name -> name.startsWith(TestLogs.id(log) + ".") && name.endsWith(suffix))
                .map(LAYOUT.segments()::resolve)
                .toList();
    }

    /** Where the text first occurs in the file. */
    int find(Path file, String text) throws IOException {
        int position = new String(disk.readAll(file), StandardCharsets.ISO_8859_1).indexOf(text);
        assertThat(position).as("position of %s in %s", text, file).isNotNegative();
        return position;
    }

    void overwrite(Path file, long position, byte[] bytes) throws IOException {
        try (DiskFile open = disk.open(file, Disk.Access.CREATE)) {
            open.write(position, ByteBuffer.wrap(bytes));
        }
    }

    void truncate(Path file, long sizeBytes) throws IOException {
        try (DiskFile open = disk.open(file, Disk.Access.WRITE)) {
            open.truncate(sizeBytes);
        }
    }

    StoreInspector.Report verify() throws IOException {
        return StoreInspector.verify(disk, DIRECTORY);
    }

    @Override
    public void close() {
        if (store != null) {
            CompletableFuture<Void> closed = store.closeAsync();
            threads.stall();
            threads.runAll();
            assertThat(closed).isCompleted();
            assertThat(disk.openFiles()).as("files left open").isZero();
            store = null;
        }
    }
}
