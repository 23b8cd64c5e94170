package dev.headrace.protocol;

import java.util.Comparator;
import java.util.PriorityQueue;

/** A scheduler whose time moves, and whose tasks run, only when the test says so. */
public final class FakeScheduler implements Scheduler {
    public static final long START_WALL_CLOCK_MS = 1_800_000_000_000L;

    private record Task(long dueMs, long sequence, Runnable body) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::dueMs).thenComparingLong(Task::sequence));
    private long nowMs;
    private long nextSequence;

    @Override
    public long wallClockMs() {
        return START_WALL_CLOCK_MS + nowMs;
    }

    @Override
    public long monotonicMs() {
        return nowMs;
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public Timer schedule(long delayMs, Runnable body) {
        var task = new Task(nowMs + Math.max(0, delayMs), nextSequence++, body);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    /** Runs the earliest task that is due, and returns whether there was one. */
    public boolean runOne() {
        if (tasks.isEmpty() || tasks.peek().dueMs() > nowMs) {
            return false;
        }
        tasks.remove().body().run();
        return true;
    }

    /** Runs tasks until none is due. */
    public void runDue() {
        advanceMs(0);
    }

    /** Moves time forward, running each task at the moment that it falls due. */
    public void advanceMs(long durationMs) {
        long untilMs = nowMs + durationMs;
        while (!tasks.isEmpty() && tasks.peek().dueMs() <= untilMs) {
            nowMs = Math.max(nowMs, tasks.peek().dueMs());
            runOne();
        }
        nowMs = untilMs;
    }

    public int pendingTasks() {
        return tasks.size();
    }
}
