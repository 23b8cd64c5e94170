package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a member has, each with the epoch at which it got it (KIP-1251). Nobody else gets any of them.
 *
 * @param epoch the assignment epoch that the member has caught up with, in that it has nothing outside that target
 * @param previousEpoch what the member still believes, if the reply that changed this was lost
 * @param revoking those that it was told to give up, and may still be reading
 */
record Holding(int epoch, int previousEpoch, Map<PartitionId, Integer> assigned, Map<PartitionId, Integer> revoking) {
    /** The epoch of a static member that has left and means to return. */
    static final int AWAY = -2;

    static final Holding NONE = new Holding(0, 0, Map.of(), Map.of());

    boolean isAway() {
        return epoch == AWAY;
    }

    boolean isRevoking() {
        return !revoking.isEmpty();
    }

    boolean has(PartitionId partition) {
        return since(partition) != null;
    }

    PartitionSet all() {
        return PartitionSet.of(Stream.concat(assigned.keySet().stream(), revoking.keySet().stream()));
    }

    /** The epoch at which it got the partition, or null if it does not have it. */
    @Nullable
    Integer since(PartitionId partition) {
        Integer since = assigned.get(partition);
        return since != null ? since : revoking.get(partition);
    }

    boolean hasReached(int targetEpoch, Set<PartitionId> target) {
        return epoch == targetEpoch && !isRevoking() && assigned.size() == target.size();
    }

    /** A member that has stopped reads nothing, so it has nothing to give up. It keeps what it should have. */
    Holding away(Set<PartitionId> target) {
        var kept = new HashMap<>(assigned);
        kept.keySet().retainAll(target);
        return new Holding(AWAY, AWAY, kept, Map.of());
    }

    /**
     * One step towards the target: first give up, and only then move to its epoch and take what is free.
     *
     * @param believedEpoch the one in the member's request
     * @param owned what the member says that it reads, or null if it did not say
     * @param isFree whether nobody else has a partition
     */
    Holding towards(
            int targetEpoch,
            Set<PartitionId> target,
            int believedEpoch,
            @Nullable Set<PartitionId> owned,
            Predicate<PartitionId> isFree) {
        if (hasReached(targetEpoch, target) || mayRead(revoking, owned)) {
            return this;
        }
        var kept = new HashMap<PartitionId, Integer>();
        var surplus = new HashMap<PartitionId, Integer>();
        assigned.forEach((partition, since) -> (target.contains(partition) ? kept : surplus).put(partition, since));
        if (mayRead(surplus, owned)) {
            return new Holding(epoch, believedEpoch, kept, surplus);
        }
        for (PartitionId partition : target) {
            if (!kept.containsKey(partition) && isFree.test(partition)) {
                kept.put(partition, targetEpoch);
            }
        }
        boolean unchanged = epoch == targetEpoch && !isRevoking() && kept.equals(assigned);
        return unchanged ? this : new Holding(targetEpoch, believedEpoch, kept, Map.of());
    }

    private static boolean mayRead(Map<PartitionId, Integer> partitions, @Nullable Set<PartitionId> owned) {
        return !partitions.isEmpty()
                && (owned == null || partitions.keySet().stream().anyMatch(owned::contains));
    }
}
