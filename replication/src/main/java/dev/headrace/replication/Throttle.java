package dev.headrace.replication;

import dev.headrace.protocol.Scheduler;

/** Holds catching up to a rate, over all of a node's followers. The replication loop owns it. */
final class Throttle {
    /** What goes unused is saved up for at most this long. */
    private static final long BURST_MS = 2 * Ticker.TICK_MS;

    private final Scheduler clock;
    private long bytesPerSecond = Long.MAX_VALUE;
    private double allowanceBytes;
    private long refilledMs;

    Throttle(Scheduler clock) {
        this.clock = clock;
        this.refilledMs = clock.monotonicMs() - BURST_MS;
    }

    void setRate(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    boolean allows() {
        long nowMs = clock.monotonicMs();
        double bytesPerMs = bytesPerSecond / 1000.0;
        allowanceBytes = Math.min(BURST_MS * bytesPerMs, allowanceBytes + (nowMs - refilledMs) * bytesPerMs);
        refilledMs = nowMs;
        return allowanceBytes > 0;
    }

    void spend(long bytes) {
        allowanceBytes -= bytes;
    }
}
