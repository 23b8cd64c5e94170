package dev.headrace.server.http;

import org.jspecify.annotations.Nullable;

/** What some routes need of a running node. A port opens before the node runs, and closes after. Threads share it. */
public final class Serving<T> {
    private volatile @Nullable T parts;

    /** Returns what undoes it. */
    public AutoCloseable begin(T running) {
        parts = running;
        return this::end;
    }

    public void end() {
        parts = null;
    }

    /** Throws {@link Problem#notReady} while there is none. */
    public T get() {
        T running = parts;
        if (running == null) {
            throw Problem.notReady();
        }
        return running;
    }
}
