package dev.headrace.coordinator.records;

/**
 * What a group committed for one partition.
 *
 * @param leaderEpoch of the last record consumed, or -1
 * @param expiresAtMs when the client asked for it to expire, which old versions can; else {@link #NO_EXPIRY_GIVEN}
 */
public record CommittedOffset(long offset, int leaderEpoch, String metadata, long committedAtMs, long expiresAtMs) {
    public static final long NO_EXPIRY_GIVEN = -1;
}
