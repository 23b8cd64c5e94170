package dev.headrace.coordinator.transaction;

import org.jspecify.annotations.Nullable;

/** One key of the state topic and its new value. */
sealed interface TransactionRecord {
    /** An id's whole state. Null removes the id. */
    record State(String transactionalId, @Nullable Transaction value) implements TransactionRecord {}

    /** It changes nothing. That it is acknowledged shows that its writer was still the coordinator. */
    record Confirmation() implements TransactionRecord {}
}
