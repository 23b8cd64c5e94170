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
    private volatile boolean removed;
    private volatile Supplier<@Nullable String> whyBehind = () -> null;

    /** Adds a part that says why it has stopped for good, or null while it works. */
    void watch(Supplier<@Nullable String> failure) {
        failures.add(failure);
    }

    /** The node is ready from the first time that nothing is behind, whatever becomes of other nodes afterwards. */
    void serving(Supplier<@Nullable String> whyBehind) {
        this.whyBehind = whyBehind;
        notServing = null;
    }

    /** The node runs on with none of its parts, so that a supervisor does not start it again. */
    void removed() {
        removed = true;
        failures.clear();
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
        if (removed) {
            return Optional.of("The node has been removed from its cluster. Started again, it joins as a new node.");
        }
        return whyUnhealthy().or(() -> Optional.ofNullable(notServing)).or(this::whyNeverCaughtUp);
    }

    private Optional<String> whyNeverCaughtUp() {
        String behind = whyBehind.get();
        if (behind == null) {
            whyBehind = () -> null;
        }
        return Optional.ofNullable(behind);
    }
}
