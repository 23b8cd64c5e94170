package dev.headrace.coordinator.group;

/** The cluster's settings for groups and their offsets. */
public record GroupSettings(Membership membership, Offsets offsets) {
    /** How members join. */
    public record Membership(
            int minSessionTimeoutMs, int maxSessionTimeoutMs, int initialRebalanceDelayMs, int maxMembers) {}

    /** How offsets are kept. */
    public record Offsets(long retentionMs, long retentionCheckIntervalMs, int maxMetadataLength) {}
}
