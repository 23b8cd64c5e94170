package dev.headrace.server;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Undoes the steps of a start in reverse, whether it failed half-way or the node is stopping. */
final class Teardown {
    private static final Logger LOG = LoggerFactory.getLogger(Teardown.class);

    private record Step(String part, AutoCloseable undo) {}

    private final Deque<Step> steps = new ArrayDeque<>();
    private @Nullable String failure;

    synchronized void add(String part, AutoCloseable undo) {
        steps.push(new Step(part, undo));
    }

    /** Notes that records which were not yet synced may be lost. */
    synchronized void lostTrust(@Nullable String cause) {
        failure = failure != null ? failure : cause;
    }

    synchronized @Nullable String failure() {
        return failure;
    }

    /** Runs the task unless everything has been undone, and keeps that from beginning meanwhile. */
    synchronized void unlessDone(Runnable task) {
        if (!steps.isEmpty()) {
            task.run();
        }
    }

    /** A step that fails does not keep the others from running. */
    synchronized void run() {
        while (!steps.isEmpty()) {
            Step step = steps.pop();
            try {
                step.undo().close();
            } catch (Exception e) {
                LOG.warn("Could not stop {} cleanly; the next start recovers it", step.part(), e);
            }
        }
    }
}
