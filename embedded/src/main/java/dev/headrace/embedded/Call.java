package dev.headrace.embedded;

import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A call into the server. It has a thread of its own, because the node's threads inherit that thread's class loader, and
 * because an interrupt of the test's thread would close the node's files.
 */
final class Call<T> {
    /** They inherit this too, and are known by it when it is time for all of them to end. */
    private static final ThreadGroup GROUP = new ThreadGroup("headrace-embedded");

    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final Thread thread;

    Call(String name, ClassLoader server, Callable<T> task) {
        thread = new Thread(GROUP, () -> run(task), name, 0, false);
        thread.setContextClassLoader(server);
        thread.setDaemon(true);
        thread.start();
    }

    private void run(Callable<T> task) {
        try {
            result.complete(task.call());
        } catch (InvocationTargetException e) {
            result.completeExceptionally(Objects.requireNonNullElse(e.getCause(), e));
        } catch (Exception | Error e) {
            result.completeExceptionally(e);
        }
    }

    CompletableFuture<T> result() {
        return result;
    }

    /** Waits until the thread has ended, also when interrupted: a node that is half stopped would be left behind. */
    T await() {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        try {
            return result.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IllegalStateException(cause.getMessage(), cause);
        }
    }
}
