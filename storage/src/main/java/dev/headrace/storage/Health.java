package dev.headrace.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether the store may still write. After a failed sync the kernel may have dropped the data and call the next sync a
 * success, so the first failure is final. Any thread may use it.
 */
final class Health {
    private static final Logger LOG = LoggerFactory.getLogger(Health.class);

    /** Work that may fail. */
    interface Task {
        void run() throws IOException;
    }

    private final Path directory;
    private final Runnable onFailure;
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

    Health(Path directory, Runnable onFailure) {
        this.directory = directory;
        this.onFailure = onFailure;
    }

    @Nullable
    String failure() {
        return failure.get();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    /** Wraps a task so that it stops the store if it fails, and does nothing once the store has stopped. */
    Runnable guard(String action, Task task) {
        return () -> {
            try {
                if (!hasFailed()) {
                    task.run();
                }
            } catch (IOException | RuntimeException | Error e) {
                fail(action, e);
            }
        };
    }

    void fail(String action, Throwable cause) {
        String reason = "Storage in " + directory + " has stopped writing because it could not " + action + " (" + cause
                + "); check the disk, then restart the node";
        if (failure.compareAndSet(null, reason)) {
            LOG.error("{}", reason, cause);
            onFailure.run();
        }
    }
}
