package dev.headrace.coordinator.group;

import java.util.List;

/** The cluster's settings for groups and their offsets. */
public record GroupSettings(Membership membership, Offsets offsets, Assigned assigned) {
    /** How members join. */
    public record Membership(
            int minSessionTimeoutMs, int maxSessionTimeoutMs, int initialRebalanceDelayMs, int maxMembers) {}

    /**
     * How server-assigned groups work.
     *
     * @param assignors the names of those that members may ask for, the default first
     * @param upgrades whether a classic group with members may turn into this kind
     * @param downgrades whether it may turn back
     */
    public record Assigned(int maxMembers, List<String> assignors, boolean upgrades, boolean downgrades) {}

    /** How offsets are kept. */
    public record Offsets(long retentionMs, long retentionCheckIntervalMs, int maxMetadataLength) {}
}
