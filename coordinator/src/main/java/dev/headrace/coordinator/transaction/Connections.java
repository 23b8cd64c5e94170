package dev.headrace.coordinator.transaction;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * The connections that have been heard from during each open transaction. Before KIP-890 nothing in an EndTxn says which
 * transaction it is for, but one that is late has been given up together with its connection, and is that connection's
 * last request. So an EndTxn on a connection that is new to the transaction is told to try again, which only a live
 * producer does. Forgetting a connection, as a new coordinator has, costs its producer one such retry.
 */
final class Connections {
    private static final int MAX_PER_TRANSACTION = 16;

    private final Map<String, Deque<Long>> byId = new HashMap<>();

    /** Notes the connection, and returns whether it was known. */
    boolean heardFrom(String transactionalId, long connectionId) {
        Deque<Long> known = byId.computeIfAbsent(transactionalId, id -> new ArrayDeque<>(1));
        if (known.contains(connectionId)) {
            return true;
        }
        if (known.size() == MAX_PER_TRANSACTION) {
            known.removeFirst();
        }
        known.addLast(connectionId);
        return false;
    }

    void transactionEnded(String transactionalId) {
        byId.remove(transactionalId);
    }
}
