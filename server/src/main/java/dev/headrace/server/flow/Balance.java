package dev.headrace.server.flow;

/**
 * Keeps a rate by debt: bytes are spent whether or not they are there, and time pays for them. So nothing is ever too
 * large for a rate. Flow rules and quotas both count this way. Its owner guards it.
 */
public final class Balance {
    /** Unused rate is kept for this long, so that a client that comes seldom still gets all of it. */
    public static final long MAX_CREDIT_MS = 1_000;

    private double bytes;

    public static double bytesIn(long timeMs, long bytesPerSecond) {
        return timeMs * (double) bytesPerSecond / 1_000;
    }

    public void earn(long passedMs, long bytesPerSecond) {
        bytes = Math.min(bytes + bytesIn(passedMs, bytesPerSecond), bytesIn(MAX_CREDIT_MS, bytesPerSecond));
    }

    public void spend(int sizeBytes) {
        bytes -= sizeBytes;
    }

    /** How long the rate takes to pay what is owed. It is negative for credit. */
    public long debtMs(long bytesPerSecond) {
        return (long) Math.ceil(-bytes * 1_000 / bytesPerSecond);
    }

    double bytes() {
        return bytes;
    }

    void clear() {
        bytes = 0;
    }
}
