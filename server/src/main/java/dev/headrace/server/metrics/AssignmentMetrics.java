package dev.headrace.server.metrics;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;

/** Counts the work that groups do off the coordinator's thread, on its way to the threads that do it. */
public final class AssignmentMetrics implements Executor, MetricSource {
    private final Executor workers;
    private final LongAdder unfinished = new LongAdder();
    private final LongAdder finished = new LongAdder();
    private final LongAdder busyNanos = new LongAdder();

    public AssignmentMetrics(Executor workers) {
        this.workers = workers;
    }

    @Override
    public void execute(Runnable task) {
        unfinished.increment();
        workers.execute(() -> {
            long startNanos = System.nanoTime();
            try {
                task.run();
            } finally {
                busyNanos.add(System.nanoTime() - startNanos);
                finished.increment();
                unfinished.decrement();
            }
        });
    }

    @Override
    public void report(Samples samples) {
        samples.counter(
                "headrace_group_tasks_total",
                "Assignments, and looks at groups' topics and regular expressions",
                finished.sum());
        samples.seconds("headrace_group_task_seconds_total", "Time that groups' tasks took", busyNanos.sum());
        samples.gauge("headrace_group_tasks_unfinished", "Groups' tasks that wait or run", unfinished.sum());
    }
}
