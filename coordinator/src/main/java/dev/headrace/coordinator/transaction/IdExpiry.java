package dev.headrace.coordinator.transaction;

import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.transaction.TransactionRecord.State;
import java.util.Map;
import java.util.function.LongSupplier;

/** Forgets the ids that have gone unused. One with an unfinished transaction is never among them. */
final class IdExpiry {
    private static final int MAX_IDS_PER_DECISION = 100;

    /** The wall clock may jump, so no wait that was reckoned by it is longer than this. */
    private static final long LONGEST_WAIT_MS = 3_600_000;

    private final Effects<TransactionRecord> effects;
    private final Ledger ledger;
    private final LongSupplier expirationMs;
    private final Alarm alarm;

    IdExpiry(Effects<TransactionRecord> effects, Ledger ledger, LongSupplier expirationMs) {
        this.effects = effects;
        this.ledger = ledger;
        this.expirationMs = expirationMs;
        this.alarm = effects.alarm(this::sweep);
    }

    /** For when an id has become idle. */
    void watch() {
        if (!alarm.isSet()) {
            reckon();
        }
    }

    /** Sets the alarm for the id that has been idle longest. */
    void reckon() {
        if (!ledger.idle().isEmpty()) {
            alarm.ringIn(Math.min(leftMs(oldest().getValue()), LONGEST_WAIT_MS));
        }
    }

    private void sweep() {
        for (int swept = 0; swept < MAX_IDS_PER_DECISION && !ledger.idle().isEmpty(); swept++) {
            Map.Entry<String, Transaction> oldest = oldest();
            if (leftMs(oldest.getValue()) > 0) {
                break;
            }
            effects.write(new State(oldest.getKey(), null));
        }
        reckon();
    }

    private Map.Entry<String, Transaction> oldest() {
        return ledger.idle().entrySet().iterator().next();
    }

    private long leftMs(Transaction idle) {
        return idle.updatedAtMs() + expirationMs.getAsLong() - effects.wallClockMs();
    }
}
