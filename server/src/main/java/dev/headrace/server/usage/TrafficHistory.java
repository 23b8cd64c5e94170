package dev.headrace.server.usage;

import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** This node's Kafka traffic over the last quarter of an hour. The scheduler's thread writes it, and any may read. */
public final class TrafficHistory implements AutoCloseable {
    static final long STEP_MS = 5_000;
    static final int MAX_STEPS = 180;

    private final LongSupplier receivedBytes;
    private final LongSupplier sentBytes;
    private final Scheduler thread;
    private volatile List<Usage.Rate> rates = List.of();
    private volatile boolean closed;

    /** The counts only grow. */
    public TrafficHistory(LongSupplier receivedBytes, LongSupplier sentBytes, Scheduler thread) {
        this.receivedBytes = receivedBytes;
        this.sentBytes = sentBytes;
        this.thread = thread;
        thread.execute(this::beginStep);
    }

    /** The oldest first. */
    List<Usage.Rate> rates() {
        return rates;
    }

    /** Steps end at multiples of their length, so that those of all nodes can be added up. */
    private void beginStep() {
        long beganMs = thread.monotonicMs();
        long received = receivedBytes.getAsLong();
        long sent = sentBytes.getAsLong();
        long nowMs = thread.wallClockMs();
        // The nearest multiple is the one at which this step begins, even if its timer came a little early.
        long endMs = (Math.round((double) nowMs / STEP_MS) + 1) * STEP_MS;
        thread.schedule(endMs - nowMs, () -> {
            if (closed) {
                return;
            }
            long elapsedMs = Math.max(1, thread.monotonicMs() - beganMs);
            var next = new ArrayList<>(rates.subList(rates.size() < MAX_STEPS ? 0 : 1, rates.size()));
            next.add(new Usage.Rate(
                    endMs,
                    (receivedBytes.getAsLong() - received) * 1000 / elapsedMs,
                    (sentBytes.getAsLong() - sent) * 1000 / elapsedMs));
            rates = List.copyOf(next);
            beginStep();
        });
    }

    @Override
    public void close() {
        closed = true;
    }
}
