package dev.headrace.server;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether a node works, and whether it serves clients. Any thread may use it. */
final class NodeHealth {
    private final List<Supplier<@Nullable String>> failures = new CopyOnWriteArrayList<>();
    private volatile @Nullable String notServing = "The node is starting.";

    /** Adds a part that says why it has stopped for good, or null while it works. */
    void watch(Supplier<@Nullable String> failure) {
        failures.add(failure);
    }

    void serving() {
        notServing = null;
    }

    void stopping() {
        notServing = "The node is stopping.";
    }

    Optional<String> whyUnhealthy() {
        for (Supplier<@Nullable String> part : failures) {
            String failure = part.get();
            if (failure != null) {
                return Optional.of(failure);
            }
        }
        return Optional.empty();
    }

    Optional<String> whyUnready() {
        return whyUnhealthy().or(() -> Optional.ofNullable(notServing));
    }
}
