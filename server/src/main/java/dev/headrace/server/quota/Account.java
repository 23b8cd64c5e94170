package dev.headrace.server.quota;

import dev.headrace.server.flow.Balance;

/** How the clients that share a rate stand with it. It starts with full credit. {@link Meters} guards it. */
final class Account {
    private final Balance balance = new Balance();
    private final long bytesPerSecond;
    private long chargedMs;

    Account(long bytesPerSecond, long nowMs) {
        this.bytesPerSecond = bytesPerSecond;
        this.chargedMs = nowMs - Balance.MAX_CREDIT_MS;
    }

    /** Returns how long it takes until all that is owed now has been paid. */
    long charge(int sizeBytes, long nowMs) {
        // Two threads may read the clock in one order and arrive in the other.
        long passedMs = Math.max(0, nowMs - chargedMs);
        chargedMs += passedMs;
        balance.earn(passedMs, bytesPerSecond);
        balance.spend(sizeBytes);
        return Math.max(0, balance.debtMs(bytesPerSecond));
    }

    /** Whether a new account would be no different. */
    boolean isSettled(long nowMs) {
        return nowMs - chargedMs >= balance.debtMs(bytesPerSecond) + Balance.MAX_CREDIT_MS;
    }
}
