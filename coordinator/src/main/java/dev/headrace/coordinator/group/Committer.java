package dev.headrace.coordinator.group;

import org.jspecify.annotations.Nullable;

/**
 * Who an OffsetCommit says it is from.
 *
 * @param generationOrEpoch negative for an administrator, or a consumer that chose its own partitions
 * @param version of the request
 */
public record Committer(String memberId, @Nullable String instanceId, int generationOrEpoch, short version) {}
