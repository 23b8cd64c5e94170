package dev.headrace.server.filter;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How much one request may filter: bytes of records, counted after decompression, and time in expressions. It is
 * looked at between batches and between records, so the last of either may overdraw it. One thread has it at a time.
 */
public final class Budget {
    static final long FETCH_BYTES = 16L << 20;
    static final long FETCH_NANOS = 200_000_000;

    /** So that a partition that is far behind does not keep the others of a fetch waiting. */
    private static final int SHARES = 4;

    private static final int FETCHES_IN_A_LOOKUP = 16;

    private final LongSupplier nanoClock;
    private final @Nullable Budget whole;
    private long bytesLeft;
    private long nanosLeft;

    private Budget(LongSupplier nanoClock, @Nullable Budget whole, long bytes, long nanos) {
        this.nanoClock = nanoClock;
        this.whole = whole;
        this.bytesLeft = bytes;
        this.nanosLeft = nanos;
    }

    static Budget ofFetch(LongSupplier nanoClock) {
        return new Budget(nanoClock, null, FETCH_BYTES, FETCH_NANOS);
    }

    static Budget ofLookup(LongSupplier nanoClock) {
        return new Budget(nanoClock, null, FETCHES_IN_A_LOOKUP * FETCH_BYTES, FETCHES_IN_A_LOOKUP * FETCH_NANOS);
    }

    /** What one partition of a fetch may take from it. */
    public Budget share() {
        return new Budget(nanoClock, this, FETCH_BYTES / SHARES, FETCH_NANOS / SHARES);
    }

    long nowNanos() {
        return nanoClock.getAsLong();
    }

    void spendBytes(long bytes) {
        bytesLeft -= bytes;
        if (whole != null) {
            whole.spendBytes(bytes);
        }
    }

    void spendNanos(long nanos) {
        nanosLeft -= nanos;
        if (whole != null) {
            whole.spendNanos(nanos);
        }
    }

    boolean allowsRecord() {
        return nanosLeft > 0 && (whole == null || whole.allowsRecord());
    }

    boolean allowsBatch() {
        return bytesLeft > 0 && nanosLeft > 0 && (whole == null || whole.allowsBatch());
    }
}
