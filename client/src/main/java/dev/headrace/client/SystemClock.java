package dev.headrace.client;

import java.util.function.LongSupplier;
import org.apache.kafka.common.errors.InterruptException;

/**
 * The monotonic clock, plus the time for which the machine slept. The monotonic clock counts a stopped process but not a
 * suspended machine, which shows only as a jump of the wall clock. A jump that is a mere correction ends a lease early,
 * which is safe.
 */
final class SystemClock implements Clock {
    private static final long JUMP_MS = 100;

    private final LongSupplier monotonicMs;
    private final LongSupplier wallMs;
    private long lastSkewMs;
    private long sleptMs;

    SystemClock() {
        this(() -> Math.floorDiv(System.nanoTime(), 1_000_000), System::currentTimeMillis);
    }

    SystemClock(LongSupplier monotonicMs, LongSupplier wallMs) {
        this.monotonicMs = monotonicMs;
        this.wallMs = wallMs;
        this.lastSkewMs = wallMs.getAsLong() - monotonicMs.getAsLong();
    }

    @Override
    public synchronized long nowMs() {
        long wall = wallMs.getAsLong();
        long monotonic = monotonicMs.getAsLong();
        long skewMs = wall - monotonic;
        if (skewMs - lastSkewMs > JUMP_MS) {
            sleptMs += skewMs - lastSkewMs;
        }
        lastSkewMs = skewMs;
        return monotonic + sleptMs;
    }

    @Override
    public void sleepMs(long ms) {
        try {
            Thread.sleep(ms);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
