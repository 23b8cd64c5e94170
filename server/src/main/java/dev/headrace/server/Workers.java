package dev.headrace.server;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Threads for work that must stay off the event loops. They exist only while there is work. A connection has at most
 * one task here at a time, which is what bounds the queue. They are never interrupted, since that would close whatever
 * file they are reading for everyone.
 */
final class Workers implements Executor, AutoCloseable {
    private static final long IDLE_SECONDS = 30;
    private static final long STOP_SECONDS = 2;

    private final ThreadPoolExecutor pool;

    Workers(String name, int threads) {
        // A task that comes after the stop still has buffers to release, so its caller runs it.
        pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("headrace-" + name, true),
                (late, stopped) -> late.run());
        pool.allowCoreThreadTimeOut(true);
    }

    /** The other half is for the kernel's share of the work, the storage threads and the collector. */
    static int halfTheCores() {
        return Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    @Override
    public void close() throws InterruptedException, TimeoutException {
        pool.shutdown();
        if (!pool.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
            throw new TimeoutException("tasks are still running");
        }
    }
}
