package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Scheduler;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A deadline that can be moved. Moving it later, as every heartbeat does, costs no work in the scheduler. */
public final class Alarm {
    private final Scheduler scheduler;
    private final Set<Alarm> armed;
    private final Runnable action;

    private Scheduler.@Nullable Timer timer;
    private long timerDueMs;
    private long dueMs;

    Alarm(Scheduler scheduler, Set<Alarm> armed, Runnable action) {
        this.scheduler = scheduler;
        this.armed = armed;
        this.action = action;
    }

    /** Rings once, after the delay, in place of any earlier setting. */
    public void ringIn(long delayMs) {
        long boundedMs = Math.min(Math.max(0, delayMs), Integer.MAX_VALUE);
        dueMs = scheduler.monotonicMs() + boundedMs;
        if (timer == null || dueMs < timerDueMs) {
            cancel();
            armed.add(this);
            timerDueMs = dueMs;
            timer = scheduler.schedule(boundedMs, this::wake);
        }
    }

    public boolean isSet() {
        return timer != null;
    }

    public void cancel() {
        if (timer != null) {
            timer.cancel();
            timer = null;
            armed.remove(this);
        }
    }

    private void wake() {
        timer = null;
        armed.remove(this);
        long leftMs = dueMs - scheduler.monotonicMs();
        if (leftMs > 0) {
            ringIn(leftMs);
        } else {
            action.run();
        }
    }
}
