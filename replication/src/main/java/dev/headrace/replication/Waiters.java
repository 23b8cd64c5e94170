package dev.headrace.replication;

import dev.headrace.protocol.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait for some offset of a partition to reach theirs. The leader's monitor guards it, so outcomes are put in
 * a list, to be told once that is released.
 */
final class Waiters {
    private record Waiter(long offset, long order, Consumer<@Nullable Refusal> onOutcome) {}

    private static final Comparator<Waiter> BY_OFFSET =
            Comparator.comparingLong(Waiter::offset).thenComparingLong(Waiter::order);

    private final PriorityQueue<Waiter> queue = new PriorityQueue<>(1, BY_OFFSET);
    private long nextOrder;

    void add(long offset, Consumer<@Nullable Refusal> onOutcome) {
        queue.add(new Waiter(offset, nextOrder++, onOutcome));
    }

    void reached(long offset, List<Runnable> toTell) {
        while (!queue.isEmpty() && queue.element().offset() <= offset) {
            Waiter waiter = queue.remove();
            toTell.add(() -> waiter.onOutcome().accept(null));
        }
    }

    void refuseAll(Refusal reason, List<Runnable> toTell) {
        while (!queue.isEmpty()) {
            Waiter waiter = queue.remove();
            toTell.add(() -> waiter.onOutcome().accept(reason));
        }
    }
}
