package dev.headrace.coordinator.transaction;

import java.util.concurrent.atomic.LongAdder;

/** How many transactions this node's coordinators have decided. Any thread may read it. */
public final class TransactionCounts {
    final LongAdder committed = new LongAdder();
    final LongAdder aborted = new LongAdder();
    final LongAdder timedOut = new LongAdder();

    TransactionCounts() {}

    public long committed() {
        return committed.sum();
    }

    /** For whatever reason, so those that timed out are among them. */
    public long aborted() {
        return aborted.sum();
    }

    public long timedOut() {
        return timedOut.sum();
    }
}
