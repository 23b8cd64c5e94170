package dev.headrace.coordinator.records;

import dev.headrace.coordinator.runtime.Effects;

/**
 * What a group committed for one partition.
 *
 * @param leaderEpoch of the last record consumed, or -1
 * @param expiresAtMs when the client asked for it to expire, which old versions can; else {@link #NO_EXPIRY_GIVEN}
 * @param order where the offsets topic ended when this was accepted. Of two offsets the later stands, even if the
 *     transaction of the earlier one commits afterwards
 */
public record CommittedOffset(
        long offset, int leaderEpoch, String metadata, long committedAtMs, long expiresAtMs, long order) {
    public static final long NO_EXPIRY_GIVEN = -1;

    /** One that is nothing but a number, accepted in this decision. */
    public static CommittedOffset bare(long offset, Effects<?> effects) {
        return new CommittedOffset(offset, -1, "", effects.wallClockMs(), NO_EXPIRY_GIVEN, effects.nextOffset());
    }
}
