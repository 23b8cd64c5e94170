package dev.headrace.client;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** All that passes between the heartbeat thread and the application's. Its lock is never held during a call. */
final class Session {
    private final Set<Long> carriedOut = new HashSet<>();
    private volatile Snapshot snapshot = Snapshot.NOTHING;
    private volatile long lastPollMs;
    private long heartbeatsSent;
    private @Nullable KafkaException refusal;

    Snapshot snapshot() {
        return snapshot;
    }

    void applicationIsAlive(long nowMs) {
        lastPollMs = nowMs;
    }

    long lastPollMs() {
        return lastPollMs;
    }

    /** Returns the number of the heartbeat that is about to be sent. */
    synchronized long sendingHeartbeat() {
        return ++heartbeatsSent;
    }

    synchronized long heartbeatsSent() {
        return heartbeatsSent;
    }

    /** The ids to acknowledge: those of the orders that are done, and that the coordinator still listed. */
    synchronized List<Long> acknowledgements() {
        return carriedOut.stream().sorted().toList();
    }

    synchronized void carriedOut(Coordinator.Order order) {
        carriedOut.add(order.id());
    }

    synchronized void renewed(
            long session, long leaseEndMs, long heartbeat, Partitions partitions, List<Coordinator.Order> orders) {
        carriedOut.retainAll(orders.stream().map(Coordinator.Order::id).collect(Collectors.toSet()));
        List<Coordinator.Order> toDo = orders.stream()
                .filter(order -> !carriedOut.contains(order.id()))
                .toList();
        refusal = null;
        publish(new Snapshot(snapshot.revision() + 1, session, leaseEndMs, heartbeat, partitions, toDo));
    }

    /** The last list stays, for the application to look at. */
    synchronized void ended() {
        carriedOut.clear();
        publish(new Snapshot(
                snapshot.revision() + 1,
                Snapshot.NO_SESSION,
                Long.MIN_VALUE,
                heartbeatsSent,
                snapshot.partitions(),
                List.of()));
    }

    private void publish(Snapshot next) {
        snapshot = next;
        notifyAll();
    }

    /** Leaves something for the application's thread to throw. */
    synchronized void refused(KafkaException failure) {
        refusal = failure;
    }

    synchronized void throwIfRefused() {
        KafkaException failure = refusal;
        refusal = null;
        if (failure != null) {
            // The application needs to see its own call, not the heartbeat thread's.
            failure.fillInStackTrace();
            throw failure;
        }
    }

    /** Returns after at most this long, and sooner if there is a newer snapshot. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops, and an early return does no harm.
    synchronized void awaitChange(Snapshot seen, long ms) {
        try {
            if (ms > 0 && snapshot.revision() == seen.revision()) {
                wait(ms);
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
