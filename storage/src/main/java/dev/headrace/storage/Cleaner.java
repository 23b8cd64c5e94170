package dev.headrace.storage;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs retention and compaction for all logs, one compaction at a time. Its state belongs to the cleaner's thread. */
final class Cleaner {
    private final Engine engine;
    private final Wakeup nextStep;
    private final AtomicLong compactions = new AtomicLong();

    /** The logs that were found due for compaction, each at most once. */
    private final Set<StoredLog> due = new LinkedHashSet<>();

    private @Nullable CompactionPass pass;
    private long lastSweepMs;

    Cleaner(Engine engine) {
        this.engine = engine;
        this.nextStep = new Wakeup(engine.threads.cleaner(), engine.health.guard("compact a log", this::step));
        this.lastSweepMs = engine.clock.monotonicMs();
    }

    long compactions() {
        return compactions.get();
    }

    void tick() throws IOException {
        long monotonicMs = engine.clock.monotonicMs();
        if (monotonicMs - lastSweepMs >= engine.options.cleanupIntervalMs()) {
            lastSweepMs = monotonicMs;
            sweep(engine.clock.wallClockMs());
        }
        engine.space.measure();
    }

    private void sweep(long nowMs) throws IOException {
        long largestToCompact = 0;
        for (StoredLog log : engine.logs.values()) {
            List<Segment> expired = log.cleanup().expire(nowMs, lastSweepMs);
            if (!expired.isEmpty()) {
                engine.checkpointer.discard(expired);
                log.announce();
            }
            log.transactions().fileAborts();
            if (log.settings().compaction().enabled()) {
                for (Segment segment : log.view().segments()) {
                    largestToCompact = Math.max(largestToCompact, segment.sizeBytes());
                }
            }
            if (log.cleanup().planCompaction(nowMs) != null) {
                due.add(log);
                nextStep.request();
            }
        }
        engine.space.keepForCompaction(largestToCompact);
    }

    private void step() throws IOException {
        if (pass == null && !due.isEmpty()) {
            StoredLog log = due.iterator().next();
            due.remove(log);
            CleanupPolicy.CompactionPlan plan = log.cleanup().planCompaction(engine.clock.wallClockMs());
            pass = plan == null ? null : new CompactionPass(engine, log, plan);
        }
        CompactionPass current = pass;
        if (current != null && !current.step()) {
            compactions.addAndGet(current.isFinished() ? 1 : 0);
            endPass();
        }
        if (pass != null || !due.isEmpty()) {
            nextStep.request();
        }
    }

    void close() throws IOException {
        due.clear();
        endPass();
    }

    private void endPass() throws IOException {
        CompactionPass ended = pass;
        pass = null;
        if (ended != null) {
            ended.close();
        }
    }
}
