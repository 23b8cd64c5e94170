package dev.headrace.cluster.raft;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** How far the log has been applied, and who waits for more. Callers bound the waiters. Any thread may call it. */
final class Progress {
    private record Waiter(long index, CompletableFuture<Void> reached) {}

    private final List<Waiter> waiters = new ArrayList<>();
    private volatile long index = AppliedMark.NONE;

    long index() {
        return index;
    }

    synchronized CompletableFuture<Void> whenAt(long wanted) {
        if (index >= wanted) {
            return CompletableFuture.completedFuture(null);
        }
        waiters.removeIf(waiter -> waiter.reached().isDone());
        var waiter = new Waiter(wanted, new CompletableFuture<>());
        waiters.add(waiter);
        return waiter.reached();
    }

    void advanceTo(long applied) {
        List<Waiter> due;
        synchronized (this) {
            index = applied;
            due = waiters.stream().filter(waiter -> waiter.index() <= applied).toList();
            waiters.removeIf(waiter -> waiter.index() <= applied);
        }
        due.forEach(waiter -> waiter.reached().complete(null));
    }
}
