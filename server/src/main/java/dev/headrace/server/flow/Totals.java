package dev.headrace.server.flow;

import java.util.concurrent.atomic.LongAdder;

/** What all rules have done on this node. */
record Totals(LongAdder sentBytes, LongAdder delayedMs) {
    Totals() {
        this(new LongAdder(), new LongAdder());
    }
}
