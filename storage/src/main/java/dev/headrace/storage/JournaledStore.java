package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps logs in segment files, with one journal that makes appends to any of them durable in one sync. The caller
 * makes sure that no other process uses the directory, and never interrupts a thread that is reading a log.
 */
public final class JournaledStore implements LogStore {
    private static final Logger LOG = LoggerFactory.getLogger(JournaledStore.class);
    private static final CompletableFuture<Void> NO_DELETION = CompletableFuture.completedFuture(null);

    private final Engine engine;
    private final boolean wasClosedCleanly;

    /** The deletions that are not durable yet. Its lock also orders opening a log with deleting it. */
    private final Map<PartitionId, CompletableFuture<Void>> deletions = new HashMap<>();

    private JournaledStore(Engine engine, boolean wasClosedCleanly) {
        this.engine = engine;
        this.wasClosedCleanly = wasClosedCleanly;
    }

    /** Opens a store on the real disk, with threads of its own that end when it is closed. */
    public static JournaledStore open(Path directory, StoreOptions options) throws IOException {
        var threads = new OwnedThreads();
        try {
            JournaledStore store = open(Disk.local(), directory, options, threads.threads(), new SecureRandom());
            store.engine.afterClose(threads::shutdown);
            return store;
        } catch (IOException | RuntimeException e) {
            threads.shutdown();
            throw e;
        }
    }

    /**
     * Recovers the store in the directory, or creates one, on the caller's thread.
     *
     * @param random must be unpredictable to those who produce records
     * @throws IOException with a message of one line that names the cause and the remedy
     */
    public static JournaledStore open(
            Disk disk, Path directory, StoreOptions options, StoreThreads threads, Random random) throws IOException {
        var layout = new Layout(directory);
        try (var recovery = new Recovery(disk, layout)) {
            recovery.formatIfNew();
            recovery.examine(threads.writer().wallClockMs());
            long capacity = journalCapacity(options, disk.totalBytes(directory));
            Checkpoint checkpoint = recovery.commit(random.nextLong(), capacity);
            var ring = new JournalRing(disk.open(layout.journal(), Disk.Access.DIRECT), capacity, checkpoint.journal());
            var engine = new Engine(disk, layout, options, threads, ring, recovery.nextSegmentId());
            Iterator<byte[]> encoded = checkpoint.logs().iterator();
            for (LogRecovery log : recovery.logs()) {
                engine.logs.put(log.state().id, new StoredLog(engine, log.state(), encoded.next(), NO_DELETION));
            }
            report(recovery);
            engine.start();
            return new JournaledStore(engine, recovery.wasClosedCleanly());
        } catch (StoreRefusedException e) {
            throw e;
        } catch (IOException e) {
            throw new IOException(
                    "Cannot open the storage in " + directory + " (" + e
                            + "); check that the disk works, has free space, and is writable by this user",
                    e);
        }
    }

    private static long journalCapacity(StoreOptions options, long diskBytes) {
        long bytes = Math.max(StoreOptions.MIN_JOURNAL_BYTES, Math.min(options.journalBytes(), diskBytes / 16));
        return bytes / Disk.BLOCK_BYTES * Disk.BLOCK_BYTES;
    }

    private static void report(Recovery recovery) {
        for (Finding finding : recovery.findings()) {
            if (finding.kind() == Finding.Kind.TORN_TAIL) {
                LOG.info("Cut off an unfinished write: {}", finding.describe());
            } else if (finding.kind() == Finding.Kind.REPAIRABLE) {
                LOG.warn("Repaired {}", finding.describe());
            }
        }
        for (LogRecovery log : recovery.logs()) {
            Damage damage = log.state().damage;
            if (damage != null) {
                LOG.error("Log {} is damaged and has stopped: {}", log.state().id, damage.description());
            }
        }
    }

    /** Whether the store is new or was last closed in order, so that it cannot have lost unsynced batches. */
    public boolean wasClosedCleanly() {
        return wasClosedCleanly;
    }

    public StoreCounters counters() {
        return new StoreCounters(
                engine.journal.syncTimes(),
                engine.journal.writtenBytes(),
                engine.space.writtenBytes(),
                engine.checkpointer.completed(),
                engine.cleaner.compactions());
    }

    public TagIndex tagIndex() {
        return engine.tags;
    }

    @Override
    public Set<PartitionId> logIds() {
        return Collections.unmodifiableSet(new LinkedHashSet<>(engine.logs.keySet()));
    }

    @Override
    public Log open(PartitionId id, LogSettings settings) {
        synchronized (deletions) {
            StoredLog log = engine.logs.computeIfAbsent(
                    id, key -> new StoredLog(engine, new LogState(id), null, deletions.getOrDefault(id, NO_DELETION)));
            log.configure(settings);
            return log;
        }
    }

    @Override
    public CompletableFuture<Void> delete(PartitionId id) {
        synchronized (deletions) {
            StoredLog log = engine.logs.get(id);
            if (log == null) {
                return deletions.getOrDefault(id, NO_DELETION).copy();
            }
            CompletableFuture<Void> gone = engine.newPromise();
            if (gone.isDone()) {
                return gone;
            }
            log.markDeleted();
            engine.logs.remove(id);
            deletions.put(id, gone);
            // On the writer's thread, which may be adding a segment to the log right now.
            engine.threads.writer().execute(() -> Engine.forward(engine.checkpointer.commit(log.retireAll()), gone));
            Engine.whenDone(gone, () -> {
                synchronized (deletions) {
                    deletions.remove(id, gone);
                }
                engine.writer.resume();
            });
            return gone.copy();
        }
    }

    @Override
    public void submit() {
        engine.writer.submit();
    }

    @Override
    public @Nullable String failure() {
        return engine.health.failure();
    }

    @Override
    public CompletableFuture<String> whenFailed() {
        return engine.whenFailed();
    }

    @Override
    public DiskSpace space() {
        return engine.space.space();
    }

    /** Like {@link #close}, without waiting. Afterwards {@link #failure} says whether everything was synced. */
    public CompletableFuture<Void> closeAsync() {
        return engine.close();
    }

    @Override
    public void close() {
        closeAsync().join();
    }
}
