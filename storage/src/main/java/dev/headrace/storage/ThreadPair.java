package dev.headrace.storage;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Two threads for two stages of work, each of which runs its tasks one at a time and in order. Neither stage waits for
 * a thread. What a task of the first gives to the second is run by the same thread, once that task has ended, which
 * spares it the wait for another thread to wake.
 */
final class ThreadPair {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition work = lock.newCondition();
    private final Stage first = new Stage();
    private final Stage second = new Stage();
    private boolean stopping;

    void start(ThreadFactory threads) {
        threads.newThread(this::serve).start();
        threads.newThread(this::serve).start();
    }

    Executor first() {
        return first;
    }

    Executor second() {
        return second;
    }

    /** Drops all later tasks. The threads end once the earlier ones have run. */
    void shutdown() {
        lock.lock();
        try {
            stopping = true;
            work.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private void serve() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                Thread self = Thread.currentThread();
                self.getUncaughtExceptionHandler().uncaughtException(self, e);
            }
        }
    }

    private @Nullable Runnable next() {
        lock.lock();
        try {
            first.leave();
            second.leave();
            while (!first.isDue() && !second.isDue()) {
                if (stopping) {
                    return null;
                }
                work.awaitUninterruptibly();
            }
            Runnable task = (second.isDue() ? second : first).enter();
            if (first.isDue()) {
                work.signal();
            }
            return task;
        } finally {
            lock.unlock();
        }
    }

    private final class Stage implements Executor {
        private final Queue<Runnable> tasks = new ArrayDeque<>();
        private @Nullable Thread runner;

        @Override
        public void execute(Runnable task) {
            lock.lock();
            try {
                if (!stopping) {
                    tasks.add(task);
                    if (isDue() && !first.isRunByCaller()) {
                        work.signal();
                    }
                }
            } finally {
                lock.unlock();
            }
        }

        boolean isDue() {
            return runner == null && !tasks.isEmpty();
        }

        boolean isRunByCaller() {
            return Thread.currentThread().equals(runner);
        }

        Runnable enter() {
            runner = Thread.currentThread();
            return tasks.remove();
        }

        void leave() {
            if (isRunByCaller()) {
                runner = null;
            }
        }
    }
}
