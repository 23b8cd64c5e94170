package dev.headrace.server.api.records;

import org.jspecify.annotations.Nullable;

/**
 * How much of one partition a reader may have now.
 *
 * @param maxBytes 0 for nothing; any other amount may be exceeded by the partition's first batch, which goes out whole
 * @param lookAgainMs for a reader that gets nothing, when that ends by itself; or {@link #NEVER}
 * @param account comes back to the gate with what was sent
 */
public record Allowance(
        int maxBytes, long lookAgainMs, @Nullable Account account) {
    /** Whatever a gate charges the reader's bytes to. */
    public interface Account {}

    public static final long NEVER = Long.MAX_VALUE;

    /** The gate has no interest in this reader. Only such a reader may be served by a follower. */
    public static final Allowance FREE = upTo(Integer.MAX_VALUE);

    /** Nothing until the gate changes. */
    public static final Allowance NOTHING = nothingFor(NEVER);

    /** All that the reader asks for, but from the leader, and the gate hears what was sent. */
    public static final Allowance COUNTED = upTo(Integer.MAX_VALUE - 1);

    public static Allowance upTo(int maxBytes) {
        return new Allowance(maxBytes, NEVER, null);
    }

    public static Allowance nothingFor(long waitMs) {
        return new Allowance(0, waitMs, null);
    }

    public Allowance chargedTo(Account payer) {
        return new Allowance(maxBytes, lookAgainMs, payer);
    }

    public boolean isFree() {
        return equals(FREE);
    }

    public boolean isNothing() {
        return maxBytes <= 0;
    }
}
