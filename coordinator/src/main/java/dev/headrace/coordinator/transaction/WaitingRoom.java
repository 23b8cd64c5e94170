package dev.headrace.coordinator.transaction;

import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.coordinator.transaction.Rule.Answer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/**
 * Holds the requests that arrive while their id's previous transaction completes. A busy producer's nearly always do,
 * and telling it to try again, as Kafka does, would add its back-off to each transaction.
 */
final class WaitingRoom {
    /** After this long, and beyond this many for one id, the answer is CONCURRENT_TRANSACTIONS after all. */
    static final long MAX_WAIT_MS = 3000;

    static final int MAX_PER_ID = 1000;

    /** A request that has yet to be answered. */
    record Visitor(String transactionalId, Rule rule, Reply<Answer> reply, long arrivedAtMs) {}

    private final Effects<?> effects;
    private final Map<String, List<Visitor>> byId = new HashMap<>();
    private final Alarm alarm;

    WaitingRoom(Effects<?> effects) {
        this.effects = effects;
        this.alarm = effects.alarm(this::turnAwayOverdue);
    }

    void hold(Visitor visitor) {
        List<Visitor> queue = byId.computeIfAbsent(visitor.transactionalId(), id -> new ArrayList<>());
        if (queue.size() >= MAX_PER_ID) {
            turnAway(visitor);
            return;
        }
        queue.add(visitor);
        if (!alarm.isSet()) {
            alarm.ringIn(leftMs(visitor));
        }
    }

    /** In the order in which they came. */
    List<Visitor> release(String transactionalId) {
        List<Visitor> queue = byId.remove(transactionalId);
        return queue == null ? List.of() : queue;
    }

    private void turnAwayOverdue() {
        long nextMs = MAX_WAIT_MS;
        for (List<Visitor> queue : byId.values()) {
            for (var waiting = queue.iterator(); waiting.hasNext(); ) {
                Visitor visitor = waiting.next();
                long leftMs = leftMs(visitor);
                if (leftMs > 0) {
                    nextMs = Math.min(nextMs, leftMs);
                } else {
                    waiting.remove();
                    turnAway(visitor);
                }
            }
        }
        byId.values().removeIf(List::isEmpty);
        if (!byId.isEmpty()) {
            alarm.ringIn(nextMs);
        }
    }

    private long leftMs(Visitor visitor) {
        return visitor.arrivedAtMs() + MAX_WAIT_MS - effects.monotonicMs();
    }

    private static void turnAway(Visitor visitor) {
        visitor.reply().send(Answer.refusal(Errors.CONCURRENT_TRANSACTIONS));
    }
}
