package dev.headrace.storage;

import static java.util.Objects.requireNonNull;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a running store, by which they reach each other, and the order in which they stop. */
final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
    private static final long TICK_MS = 1_000;
    private static final String CLOSED = "The store is closed";

    final Disk disk;
    final Layout layout;
    final StoreOptions options;
    final StoreThreads threads;
    final Scheduler clock;
    final Map<PartitionId, StoredLog> logs = new ConcurrentHashMap<>();
    final Health health;
    final SegmentFiles files;
    final SpaceGauge space;
    final Checkpointer checkpointer;
    final Journal journal;
    final SegmentWriter writer;
    final Cleaner cleaner;
    final TagIndexer tags;
    final ProducerRoom producerRoom;

    private final OpenFiles openFiles;
    private final Map<Object, CompletableFuture<Void>> promises = new LinkedHashMap<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<String> failed = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final Wakeup journalTick;
    private final Wakeup cleanerTick;

    /** Belongs to the writer's thread. */
    private Scheduler.@Nullable Timer timer;

    Engine(Disk disk, Layout layout, StoreOptions options, StoreThreads threads, JournalRing ring, long nextSegmentId) {
        this.disk = disk;
        this.layout = layout;
        this.options = options;
        this.threads = threads;
        this.clock = threads.writer();
        this.health = new Health(layout.directory(), () -> threads.writer().execute(this::onFailure));
        this.openFiles = new OpenFiles(disk, options.maxOpenFiles());
        this.files = new SegmentFiles(layout, openFiles, nextSegmentId);
        this.space = new SpaceGauge(this);
        this.checkpointer = new Checkpointer(this);
        this.journal = new Journal(this, ring);
        this.writer = new SegmentWriter(this);
        this.cleaner = new Cleaner(this);
        this.tags = new TagIndexer(this, openFiles);
        this.producerRoom = new ProducerRoom(options.maxProducers(), logs.values(), clock::monotonicMs);
        this.journalTick = new Wakeup(threads.journal(), health.guard("write the journal", journal::tick));
        Runnable clean = health.guard("clean up", cleaner::tick);
        this.cleanerTick = new Wakeup(threads.cleaner(), () -> {
            openFiles.sweep();
            clean.run();
            tags.tick();
        });
    }

    void start() throws IOException {
        space.measure();
        threads.writer().execute(this::scheduleTick);
    }

    private void scheduleTick() {
        if (!closing.get()) {
            timer = clock.schedule(Math.min(TICK_MS, options.cleanupIntervalMs()), () -> {
                checkpointer.tick();
                journalTick.request();
                cleanerTick.request();
                scheduleTick();
            });
        }
    }

    /** Why nothing can be changed, or null. */
    @Nullable
    String refusal() {
        String failure = health.failure();
        return failure == null && closing.get() ? CLOSED : failure;
    }

    /** A future that fails if the store stops before it is completed. */
    CompletableFuture<Void> newPromise() {
        var promise = new CompletableFuture<Void>();
        var key = new Object();
        synchronized (promises) {
            String refusal = refusal();
            if (refusal != null) {
                return CompletableFuture.failedFuture(new KafkaStorageException(refusal));
            }
            promises.put(key, promise);
        }
        whenDone(promise, () -> {
            synchronized (promises) {
                promises.remove(key);
            }
        });
        return promise;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the target.
    static void forward(CompletableFuture<Void> source, CompletableFuture<Void> target) {
        source.whenComplete((done, failure) -> {
            if (failure == null) {
                target.complete(null);
            } else {
                target.completeExceptionally(failure);
            }
        });
    }

    /** Runs the action whether the future succeeds or fails. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whoever holds the future learns its outcome.
    static void whenDone(CompletableFuture<?> future, Runnable action) {
        future.whenComplete((done, failure) -> action.run());
    }

    private List<CompletableFuture<Void>> openPromises() {
        synchronized (promises) {
            return List.copyOf(promises.values());
        }
    }

    private void onFailure() {
        String reason = requireNonNull(health.failure());
        checkpointer.abandon(reason);
        openPromises().forEach(promise -> promise.completeExceptionally(new KafkaStorageException(reason)));
        logs.values().forEach(log -> log.tail().dropQueued());
        release(threads.journal(), journal::close, () -> {});
        logs.values().forEach(StoredLog::announce);
        failed.complete(reason);
    }

    CompletableFuture<String> whenFailed() {
        return failed.copy();
    }

    void afterClose(Runnable action) {
        whenDone(stopped, action);
    }

    CompletableFuture<Void> close() {
        if (closing.compareAndSet(false, true)) {
            // Deletions finish first, since a log created again is written only after them.
            var underWay = CompletableFuture.allOf(openPromises().toArray(CompletableFuture<?>[]::new));
            whenDone(underWay, () -> whenDone(checkpointer.commitLast(), this::stop));
        }
        return stopped.copy();
    }

    /** Visits each thread in turn, so that none is still using a file when they are closed. */
    private void stop() {
        Runnable closeFiles = () -> release(threads.checkpointer(), openFiles::close, () -> stopped.complete(null));
        Runnable stopCleaner = () -> release(threads.cleaner(), cleaner::close, closeFiles);
        release(threads.writer(), this::stopWriter, () -> release(threads.journal(), journal::close, stopCleaner));
    }

    private void stopWriter() {
        if (timer != null) {
            timer.cancel();
        }
        logs.values().forEach(log -> log.tail().dropQueued());
    }

    private static void release(Executor thread, Health.Task task, Runnable then) {
        thread.execute(() -> {
            try {
                task.run();
            } catch (IOException e) {
                LOG.warn("Could not release a file while stopping", e);
            } finally {
                then.run();
            }
        });
    }
}
