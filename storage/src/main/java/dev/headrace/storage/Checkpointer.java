package dev.headrace.storage;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;

/**
 * Takes checkpoints, one at a time. The writer's thread makes the cut, between two of its turns. The checkpointer's
 * thread then syncs the segments, replaces the checkpoint file, and only then lets go of what the old one needed:
 * journal space and removed segments. Every removal becomes durable this way, so replay cannot undo one.
 */
final class Checkpointer {
    /** The longest that a change waits for a checkpoint to start. */
    static final long MAX_INTERVAL_MS = 30_000;

    private static final int FLUSHES_PER_TASK = 16;

    /** One checkpoint: first what is asked of it, then what its cut found. */
    private static final class Round {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        final List<Segment> garbage = new ArrayList<>();
        final List<byte[]> logs = new ArrayList<>();
        final Queue<Segment.Flush> flushes = new ArrayDeque<>();
        final List<StoredLog.SyncPoint> syncPoints = new ArrayList<>();
        boolean wanted;
        boolean last;
        long nextSegmentId;
        long unsyncedBytes;
    }

    private final Engine engine;
    private final AtomicLong unsyncedBytes = new AtomicLong();

    /** Guarded by this object's lock. */
    private Round upcoming = new Round();

    private @Nullable Round running;
    private boolean cutScheduled;
    private @Nullable String refusal;

    /** These belong to the writer's thread. */
    private long cuts;

    private long lastCutMs;

    private volatile long completed;
    private volatile boolean changed;

    Checkpointer(Engine engine) {
        this.engine = engine;
        this.lastCutMs = engine.clock.monotonicMs();
    }

    /** The number of the last checkpoint that is durable. */
    long completed() {
        return completed;
    }

    /** The number of the checkpoint that will cover what the writer writes now. */
    long next() {
        return cuts + 1;
    }

    /** Says that some log differs from the last cut. */
    void noteChange() {
        changed = true;
    }

    void bypassedJournal(long bytes) {
        if (unsyncedBytes.addAndGet(bytes) >= engine.options.maxUnsyncedBytes() / 4) {
            startUnlessRunning();
        }
    }

    /** Bounds what recovery has to scan. */
    boolean hasTooMuchUnsynced() {
        boolean tooMuch = unsyncedBytes.get() >= engine.options.maxUnsyncedBytes();
        if (tooMuch) {
            startUnlessRunning();
        }
        return tooMuch;
    }

    void tick() {
        if (changed && engine.clock.monotonicMs() - lastCutMs >= MAX_INTERVAL_MS) {
            startUnlessRunning();
        }
    }

    synchronized void startUnlessRunning() {
        if (running == null) {
            start();
        }
    }

    /** Has a checkpoint cut after this call. */
    synchronized void start() {
        upcoming.wanted = true;
        if (running == null && !cutScheduled && refusal == null) {
            cutScheduled = true;
            engine.threads.writer().execute(engine.health.guard("write a segment", this::cut));
        }
    }

    /** Makes all changes so far durable, and then deletes the files of the segments, which have left their logs. */
    synchronized CompletableFuture<Void> commit(List<Segment> garbage) {
        if (refusal != null) {
            return CompletableFuture.failedFuture(new KafkaStorageException(refusal));
        }
        discard(garbage);
        return upcoming.done.copy();
    }

    /** Like {@link #commit}, for a caller that does not wait. What a stopping store leaves, its next start deletes. */
    synchronized void discard(List<Segment> garbage) {
        upcoming.garbage.addAll(garbage);
        start();
    }

    /** Takes the checkpoint after which nothing is written. */
    synchronized CompletableFuture<Void> commitLast() {
        upcoming.last = true;
        return commit(List.of());
    }

    /** Fails all who wait for a checkpoint, now or later. */
    void abandon(String reason) {
        var rounds = new ArrayList<Round>();
        synchronized (this) {
            refusal = reason;
            rounds.add(upcoming);
            if (running != null) {
                rounds.add(running);
            }
        }
        rounds.forEach(round -> round.done.completeExceptionally(new KafkaStorageException(reason)));
    }

    private void cut() throws IOException {
        Round round;
        synchronized (this) {
            // Requests are taken before the logs are looked at, so each finds its change in this cut.
            round = upcoming;
            upcoming = new Round();
            running = round;
            cutScheduled = false;
            if (round.last) {
                refusal = "The store is closed";
            }
        }
        changed = false;
        JournalRing.Head head = engine.journal.ring().head();
        for (StoredLog log : engine.logs.values()) {
            LogTail.Cut cut = log.tail().cut();
            if (cut != null) {
                round.logs.add(cut.encoded());
                round.flushes.addAll(cut.flushes());
                if (cut.syncPoint() != null) {
                    round.syncPoints.add(cut.syncPoint());
                }
            }
        }
        round.nextSegmentId = engine.files.nextId();
        round.unsyncedBytes = unsyncedBytes.get();
        cuts++;
        lastCutMs = engine.clock.monotonicMs();
        engine.journal.wake();
        proceed(round, head);
    }

    private void proceed(Round round, JournalRing.Head head) {
        engine.threads.checkpointer().execute(engine.health.guard("take a checkpoint", () -> {
            for (int i = 0; i < FLUSHES_PER_TASK && !round.flushes.isEmpty(); i++) {
                engine.files.flush(round.flushes.remove());
            }
            if (round.flushes.isEmpty()) {
                finish(round, head);
            } else {
                proceed(round, head);
            }
        }));
    }

    private void finish(Round round, JournalRing.Head head) throws IOException {
        engine.disk.syncDirectory(engine.layout.segments());
        new Checkpoint(head.start(), round.nextSegmentId, round.last, round.logs).write(engine.disk, engine.layout);

        engine.journal.ring().releaseBefore(head);
        unsyncedBytes.addAndGet(-round.unsyncedBytes);
        round.syncPoints.forEach(StoredLog.SyncPoint::reach);
        synchronized (this) {
            completed++;
        }
        engine.journal.wake();
        engine.writer.resume();
        for (Segment segment : round.garbage) {
            engine.files.delete(segment);
        }
        synchronized (this) {
            running = null;
            if (upcoming.wanted) {
                start();
            }
        }
        round.done.complete(null);
        // A log that was held meanwhile may need another checkpoint, and could not start one.
        engine.writer.resume();
    }
}
