package dev.headrace.storage;

import dev.headrace.protocol.Scheduler;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Where a store's work runs. Each executor runs its tasks one at a time and in order. No task waits for another, so
 * all four may be the same thread.
 *
 * @param writer appends to segments, and is the store's clock
 * @param journal writes and syncs the journal
 * @param checkpointer syncs segments and writes checkpoints
 * @param cleaner does retention, compaction and other slow work
 * @param nanoTime times syncs, for the counters alone
 */
public record StoreThreads(
        Scheduler writer, Executor journal, Executor checkpointer, Executor cleaner, LongSupplier nanoTime) {

    /** Runs everything on one scheduler. */
    public static StoreThreads sharing(Scheduler scheduler) {
        return new StoreThreads(
                scheduler,
                scheduler,
                scheduler,
                scheduler,
                () -> TimeUnit.MILLISECONDS.toNanos(scheduler.monotonicMs()));
    }
}
