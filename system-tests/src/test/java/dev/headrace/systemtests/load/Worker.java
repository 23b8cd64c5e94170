package dev.headrace.systemtests.load;

import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Repeats a step on a thread of its own. A step's failure reaches the test at its next wait. */
public final class Worker implements AutoCloseable {
    private final AtomicLong steps = new AtomicLong();
    private final CompletableFuture<Void> end;
    private volatile boolean stopping;

    /** One unit of work, which returns whether it counts as progress. */
    public interface Step {
        boolean run();
    }

    public Worker(String name, Step step) {
        end = CompletableFuture.runAsync(
                () -> {
                    while (!stopping) {
                        if (step.run()) {
                            steps.incrementAndGet();
                        }
                    }
                },
                task -> {
                    var thread = new Thread(task, name);
                    thread.setDaemon(true);
                    thread.start();
                });
    }

    /** Waits for this many further steps. */
    public void awaitSteps(int count) {
        long goal = steps.get() + count;
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Processes.PATIENCE)
                .until(() -> steps.get() >= goal || end.isDone());
        requireNoFailure();
    }

    public void requireNoFailure() {
        end.getNow(null);
    }

    /** Lets the current step be the last. */
    public void requestStop() {
        stopping = true;
    }

    @Override
    public void close() {
        requestStop();
        await().pollInterval(Duration.ofMillis(5)).atMost(Processes.PATIENCE).until(end::isDone);
        end.join();
    }
}
