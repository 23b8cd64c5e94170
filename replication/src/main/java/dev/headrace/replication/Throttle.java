package dev.headrace.replication;

import dev.headrace.protocol.Scheduler;

/**
 * Holds catching up to a rate, over all of a node's followers. The rate is that at which they close the gap, so what
 * their partitions gain meanwhile comes on top, and no producer can outrun them. The replication loop owns it.
 */
final class Throttle {
    /** What goes unused is saved up for at most this long. */
    private static final long BURST_MS = 2 * Ticker.TICK_MS;

    private static final long MAX_EXEMPT_BYTES = 64L << 20;

    /** Exempt bytes lapse this long after the last of them, so that they do not speed up a later copy. */
    private static final long EXEMPT_MS = 1000;

    private final Scheduler clock;
    private long bytesPerSecond = Long.MAX_VALUE;
    private double allowanceBytes;
    private long refilledMs;
    private long exemptBytes;
    private long exemptedMs;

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
        if (nowMs - exemptedMs > EXEMPT_MS) {
            exemptBytes = 0;
        }
        return allowanceBytes > 0 || exemptBytes > 0;
    }

    /** Lets so many more bytes through. They first pay for any that were sent in advance. */
    void exempt(long bytes) {
        long repaid = (long) Math.min((double) bytes, Math.max(0, -allowanceBytes));
        allowanceBytes += repaid;
        exemptBytes = Math.min(MAX_EXEMPT_BYTES, exemptBytes + bytes - repaid);
        exemptedMs = clock.monotonicMs();
    }

    void spend(long bytes) {
        long free = Math.min(bytes, exemptBytes);
        exemptBytes -= free;
        allowanceBytes -= bytes - free;
    }
}
