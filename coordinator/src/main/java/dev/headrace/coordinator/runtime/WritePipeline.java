package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** Gathers records into batches, keeps many in flight, and runs what waits for each once it is acknowledged. */
final class WritePipeline {
    /** A batch takes no more decisions once it is this large. */
    static final int FULL_BATCH_BYTES = 512 << 10;

    /** A write that is not acknowledged in this time has failed. */
    static final long WRITE_TIMEOUT_MS = 30_000;

    /** The most that a record adds to a batch besides its key and value. */
    private static final int RECORD_OVERHEAD_BYTES = 32;

    private static final class Write {
        final List<SimpleRecord> records = new ArrayList<>();
        final List<Runnable> waiting = new ArrayList<>();
        long sizeBytes;
        boolean acknowledged;
        Scheduler.@Nullable Timer timeout;

        void cancelTimeout() {
            if (timeout != null) {
                timeout.cancel();
            }
        }
    }

    private final CoordinatorLog log;
    private final Scheduler scheduler;
    private final Consumer<Throwable> onFailure;
    private final Deque<Write> inFlight = new ArrayDeque<>();
    private Write open = new Write();
    private long unacknowledgedBytes;
    private boolean everAcknowledged;
    private boolean closed;

    /** The failure handler runs as a task of its own, never inside a decision. */
    WritePipeline(CoordinatorLog log, Scheduler scheduler, Consumer<Throwable> onFailure) {
        this.log = log;
        this.scheduler = scheduler;
        this.onFailure = onFailure;
    }

    static int sizeBytes(SimpleRecord record) {
        return RECORD_OVERHEAD_BYTES
                + record.key().remaining()
                + (record.value() == null ? 0 : record.value().remaining());
    }

    void add(SimpleRecord record) {
        int sizeBytes = sizeBytes(record);
        open.records.add(record);
        open.sizeBytes += sizeBytes;
        unacknowledgedBytes += sizeBytes;
    }

    /** Runs the action once all that has been added is acknowledged, which may be now. */
    void afterAcknowledged(Runnable action) {
        Write last = open.records.isEmpty() ? inFlight.peekLast() : open;
        if (last == null) {
            action.run();
        } else {
            last.waiting.add(action);
        }
    }

    /** Whether there are records that the log has not been given yet. */
    boolean hasOpenBatch() {
        return !open.records.isEmpty();
    }

    long unacknowledgedBytes() {
        return unacknowledgedBytes;
    }

    boolean everAcknowledged() {
        return everAcknowledged;
    }

    void appendIfFull() {
        if (open.sizeBytes >= FULL_BATCH_BYTES) {
            append();
        }
    }

    /** Hands the open batch to the log. */
    void append() {
        if (closed || open.records.isEmpty()) {
            return;
        }
        Write write = open;
        open = new Write();
        inFlight.add(write);
        write.timeout = scheduler.schedule(
                WRITE_TIMEOUT_MS,
                () -> settle(write, new TimeoutException("no acknowledgement in " + WRITE_TIMEOUT_MS + " ms")));
        var batch = MemoryRecords.withRecords(Compression.NONE, write.records.toArray(SimpleRecord[]::new));
        write.records.clear();
        try {
            var appended = log.append(batch);
            if (appended.isCompletedExceptionally()) {
                refuseLaterBatches();
            }
            var unused = appended.whenCompleteAsync((ignored, failure) -> settle(write, failure), scheduler);
        } catch (RuntimeException e) {
            refuseLaterBatches();
            scheduler.execute(() -> settle(write, e));
        }
    }

    /** Drops what is open and forgets what is in flight. */
    void close() {
        closed = true;
        inFlight.forEach(Write::cancelTimeout);
        inFlight.clear();
    }

    /** Later decisions built on the refused batch, so the log must not get them without it. */
    private void refuseLaterBatches() {
        closed = true;
    }

    private void settle(Write write, @Nullable Throwable failure) {
        if (inFlight.isEmpty()) {
            return;
        }
        if (failure != null) {
            onFailure.accept(failure);
            return;
        }
        write.acknowledged = true;
        write.cancelTimeout();
        everAcknowledged = true;
        while (!inFlight.isEmpty() && inFlight.getFirst().acknowledged) {
            Write done = inFlight.removeFirst();
            unacknowledgedBytes -= done.sizeBytes;
            done.waiting.forEach(Runnable::run);
        }
    }
}
