package dev.headrace.storage;

import dev.headrace.protocol.Scheduler;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The threads of a store that was given none. Each component has few tasks queued, which bounds the queues. */
final class OwnedThreads implements Scheduler {
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, named("timer"), new ThreadPoolExecutor.DiscardPolicy());
    private final ThreadPair appending = new ThreadPair();
    private final ExecutorService checkpointer = single("checkpointer");
    private final ExecutorService cleaner = single("cleaner");

    OwnedThreads() {
        appending.start(named("appender"));
    }

    StoreThreads threads() {
        return new StoreThreads(this, appending.second(), checkpointer, cleaner, System::nanoTime);
    }

    /** Never interrupts: that would close the files that the threads are using. */
    void shutdown() {
        appending.shutdown();
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        List.of(timer, checkpointer, cleaner).forEach(ExecutorService::shutdown);
    }

    @Override
    public long wallClockMs() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public void execute(Runnable task) {
        appending.first().execute(task);
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        // A task that is cancelled while it waits behind the writer's others must not run either.
        var cancelled = new AtomicBoolean();
        Runnable unlessCancelled = () -> {
            if (!cancelled.get()) {
                task.run();
            }
        };
        Future<?> scheduled = timer.schedule(() -> execute(unlessCancelled), delayMs, TimeUnit.MILLISECONDS);
        return () -> {
            cancelled.set(true);
            scheduled.cancel(false);
        };
    }

    private static ExecutorService single(String name) {
        return new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                named(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    private static ThreadFactory named(String name) {
        return task -> {
            var thread = new Thread(task, "storage-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
