package dev.headrace.replication;

/** Measures, in ticks, how long one copy of a log has failed to keep up with its end. */
final class Lag {
    private long targetOffset;
    private long lastOffset = -1;
    private int behindTicks;
    private int stuckTicks;

    /** A copy keeps up if it keeps reaching where the end was a moment ago. */
    void tick(long storedOffset, long endOffset) {
        if (storedOffset >= targetOffset) {
            targetOffset = endOffset;
            behindTicks = 0;
        } else {
            behindTicks++;
        }
        stuckTicks = storedOffset >= endOffset || storedOffset > lastOffset ? 0 : stuckTicks + 1;
        lastOffset = storedOffset;
    }

    void reset() {
        targetOffset = 0;
        behindTicks = 0;
        stuckTicks = 0;
    }

    boolean isBehindFor(int ticks) {
        return behindTicks > ticks;
    }

    /** Behind, and not moving at all. */
    boolean isStuckFor(int ticks) {
        return stuckTicks > ticks;
    }
}
