package dev.headrace.coordinator.steer;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Hands work to the coordinator's thread from threads that may outlive it. */
public final class Tasks {
    private Tasks() {}

    /** Returns false if the thread has stopped, and with it everything that the task could have mattered to. */
    public static boolean offer(Executor thread, Runnable task) {
        try {
            thread.execute(task);
            return true;
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }
}
