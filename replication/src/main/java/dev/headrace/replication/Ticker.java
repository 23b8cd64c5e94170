package dev.headrace.replication;

import dev.headrace.protocol.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The one timer of replication, which runs only while something is waited for. Deadlines are counted in its ticks, so a
 * node that was paused does not blame the others for the time that passed. The replication loop owns it.
 */
final class Ticker {
    static final long TICK_MS = 100;

    /** Something that waits. */
    interface Busy {
        /** Returns whether it wants the next tick too. */
        boolean tick();
    }

    private final Scheduler loop;
    private final Set<Busy> busy = new LinkedHashSet<>();
    private boolean scheduled;

    Ticker(Scheduler loop) {
        this.loop = loop;
    }

    static int ticksIn(long durationMs) {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(2, durationMs / TICK_MS));
    }

    void add(Busy waiter) {
        busy.add(waiter);
        if (!scheduled) {
            scheduled = true;
            loop.schedule(TICK_MS, this::tick);
        }
    }

    private void tick() {
        scheduled = false;
        List<Busy> due = List.copyOf(busy);
        busy.clear();
        for (Busy waiter : due) {
            if (waiter.tick()) {
                add(waiter);
            }
        }
    }
}
