package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real clock and one Netty thread. Once that thread has stopped, with the node, tasks are dropped. */
public record LoopScheduler(EventExecutor loop) implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(LoopScheduler.class);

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
        try {
            loop.execute(task);
        } catch (RejectedExecutionException stopped) {
            LOG.debug("Dropped a task because the node has stopped", stopped);
        }
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        try {
            Future<?> scheduled = loop.schedule(() -> runLoudly(task), delayMs, TimeUnit.MILLISECONDS);
            return () -> scheduled.cancel(false);
        } catch (RejectedExecutionException stopped) {
            LOG.debug("Dropped a timer because the node has stopped", stopped);
            return () -> {};
        }
    }

    /** Netty would keep the exception in a future that nobody reads. */
    private static void runLoudly(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("A timer failed. This is a bug; please report it.", e);
        }
    }
}
