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

/** The four threads of a store that was given none. Each component has few tasks queued, which bounds the queues. */
final class OwnedThreads implements Scheduler {
    private final ScheduledThreadPoolExecutor writer =
            new ScheduledThreadPoolExecutor(1, named("writer"), new ThreadPoolExecutor.DiscardPolicy());
    private final ExecutorService journal = single("journal");
    private final ExecutorService checkpointer = single("checkpointer");
    private final ExecutorService cleaner = single("cleaner");

    StoreThreads threads() {
        return new StoreThreads(this, journal, checkpointer, cleaner, System::nanoTime);
    }

    /** Never interrupts: that would close the files that the threads are using. */
    void shutdown() {
        writer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        List.of(writer, journal, checkpointer, cleaner).forEach(ExecutorService::shutdown);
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
        writer.execute(task);
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        Future<?> scheduled = writer.schedule(task, delayMs, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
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
