package dev.headrace.server.filter;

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

    private final @Nullable Budget whole;
    private long bytesLeft;
    private long nanosLeft;

    Budget(long bytes, long nanos) {
        this(null, bytes, nanos);
    }

    private Budget(@Nullable Budget whole, long bytes, long nanos) {
        this.whole = whole;
        this.bytesLeft = bytes;
        this.nanosLeft = nanos;
    }

    public static Budget ofFetch() {
        return new Budget(FETCH_BYTES, FETCH_NANOS);
    }

    /** For all the offsets that one request looks for. */
    public static Budget ofLookup() {
        return new Budget(FETCHES_IN_A_LOOKUP * FETCH_BYTES, FETCHES_IN_A_LOOKUP * FETCH_NANOS);
    }

    /** What one partition of a fetch may take from it. */
    public Budget share() {
        return new Budget(this, FETCH_BYTES / SHARES, FETCH_NANOS / SHARES);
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
