package dev.headrace.protocol;

import java.util.concurrent.Executor;

/**
 * Time and one thread, as logic that owns neither receives them. Tasks run one at a time, those given to {@link
 * #execute} in the order given.
 */
public interface Scheduler extends Executor {
    /** Milliseconds since the epoch, for timestamps that are stored or shown. It may jump. */
    long wallClockMs();

    /** Milliseconds from an arbitrary origin, for deadlines. It never goes back. */
    long monotonicMs();

    /** Runs the task once, after the delay. */
    Timer schedule(long delayMs, Runnable task);

    /** A task that has not necessarily run yet. */
    interface Timer {
        /** Called on the scheduler's thread, this guarantees that the task does not run afterwards. */
        void cancel();
    }
}
