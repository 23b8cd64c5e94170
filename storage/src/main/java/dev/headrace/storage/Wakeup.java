package dev.headrace.storage;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a task soon after it is requested. Requests that come before it has started share the run. */
final class Wakeup {
    private final Executor executor;
    private final Runnable run;
    private final AtomicBoolean requested = new AtomicBoolean();

    Wakeup(Executor executor, Runnable task) {
        this.executor = executor;
        this.run = () -> {
            requested.set(false);
            task.run();
        };
    }

    void request() {
        if (!requested.get() && requested.compareAndSet(false, true)) {
            executor.execute(run);
        }
    }
}
