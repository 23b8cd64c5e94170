package dev.headrace.storage;

import dev.headrace.protocol.Durations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Group commit: whatever has queued up while one write was being synced shares the next. The writer adds to the
 * queue, and everything else runs on the journal's thread.
 */
final class Journal {
    /** With this much queued, the writer leaves journaled logs waiting. */
    private static final long MAX_BACKLOG_BYTES = 32 << 20;

    private final Engine engine;
    private final JournalRing ring;
    private final Queue<JournalAppend> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong backlogBytes = new AtomicLong();
    private final Wakeup wakeup;
    private final Durations syncTimes = new Durations();
    private final AtomicLong writtenBytes = new AtomicLong();

    private long syncsAtLastTick;
    private boolean closed;

    Journal(Engine engine, JournalRing ring) {
        this.engine = engine;
        this.ring = ring;
        this.wakeup = new Wakeup(engine.threads.journal(), engine.health.guard("write the journal", this::step));
    }

    JournalRing ring() {
        return ring;
    }

    Durations.Reading syncTimes() {
        return syncTimes.read();
    }

    long writtenBytes() {
        return writtenBytes.get();
    }

    boolean isBacklogged() {
        return backlogBytes.get() >= MAX_BACKLOG_BYTES;
    }

    /** Only queues; see {@link #wake}. */
    void add(JournalAppend append) {
        backlogBytes.addAndGet(append.sizeBytes());
        queue.add(append);
    }

    void wake() {
        if (!queue.isEmpty()) {
            wakeup.request();
        }
    }

    private void step() throws IOException {
        if (closed) {
            return;
        }
        long checkpointed = engine.checkpointer.completed();
        while (!queue.isEmpty() && queue.element().coveringCheckpoint() <= checkpointed) {
            dequeue();
        }
        if (queue.isEmpty()) {
            if (!ring.shouldGrow()) {
                return;
            }
            ring.grow();
        } else if (ring.begin()) {
            commitGroup();
        } else {
            // The checkpoint wakes the journal when it has freed space.
            engine.checkpointer.start();
            return;
        }
        if (!queue.isEmpty() || ring.shouldGrow()) {
            wakeup.request();
        }
    }

    private void commitGroup() throws IOException {
        var group = new ArrayList<StoredLog.SyncPoint>();
        while (!queue.isEmpty() && ring.add(queue.element())) {
            group.add(dequeue().syncPoint());
        }
        commit();
        group.forEach(StoredLog.SyncPoint::reach);
        if (ring.isHalfFull()) {
            engine.checkpointer.startUnlessRunning();
        }
    }

    private void commit() throws IOException {
        long startNanos = engine.threads.nanoTime().getAsLong();
        writtenBytes.addAndGet(ring.commit());
        syncTimes.add(engine.threads.nanoTime().getAsLong() - startNanos);
    }

    private JournalAppend dequeue() {
        JournalAppend append = queue.remove();
        append.release();
        long before = backlogBytes.getAndAdd(-append.sizeBytes());
        if (before >= MAX_BACKLOG_BYTES && before - append.sizeBytes() < MAX_BACKLOG_BYTES) {
            engine.writer.resume();
        }
        return append;
    }

    /** Damage to the last write cannot be told from a torn tail, so a journal that falls idle adds an empty one. */
    void tick() throws IOException {
        if (!closed && syncTimes().count() == syncsAtLastTick && !ring.isAttested() && ring.begin()) {
            commit();
        }
        syncsAtLastTick = syncTimes().count();
    }

    /** Drops what is queued. The writer must have stopped. */
    void close() throws IOException {
        while (!queue.isEmpty()) {
            dequeue();
        }
        if (!closed) {
            closed = true;
            ring.close();
        }
    }
}
