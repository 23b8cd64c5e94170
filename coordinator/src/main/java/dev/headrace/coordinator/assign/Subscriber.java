package dev.headrace.coordinator.assign;

import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A member as an assignor sees it.
 *
 * @param topics what it subscribes to. A set that many members share is read only once
 * @param current its target so far
 */
public record Subscriber(
        String memberId,
        @Nullable String instanceId,
        @Nullable String rack,
        Set<Uuid> topics,
        PartitionSet current) {}
