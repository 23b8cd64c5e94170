package dev.headrace.cluster;

import java.util.Collection;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * How many logs must be compared before a replica leads after an unclean stop. Its own word is not enough: damage to its
 * last write looks like a write that was never finished, so it may have cut off acknowledged records without knowing.
 */
public final class Witnesses {
    private Witnesses() {}

    /**
     * Whether the highest of these nodes' undamaged logs may lead. One verified candidate settles that. Otherwise it
     * takes as many candidates as make a majority of the replicas, or all if there are fewer: asking for more would stop
     * a partition that has lost only a minority. Other replicas prove nothing, as records were acknowledged without them.
     */
    public static boolean suffice(PartitionState state, Collection<Integer> nodeIds) {
        List<Integer> candidates = state.candidates();
        List<Integer> heard = candidates.stream().filter(nodeIds::contains).toList();
        int needed = Math.min(candidates.size(), state.establishedReplicas().size() / 2 + 1);
        return !heard.isEmpty()
                && (heard.size() >= needed || !state.unverified().containsAll(heard));
    }

    /** The nodes whose absence keeps the partition from electing a leader. It may not need all of them. */
    public static List<Integer> awaited(PartitionState state, IntPredicate isUp) {
        List<Integer> up = state.replicas().stream().filter(isUp::test).toList();
        if (state.hasLeader() || suffice(state, up)) {
            return List.of();
        }
        List<Integer> reliedOn = state.candidates().isEmpty() ? state.lastMembers() : state.candidates();
        return reliedOn.stream().filter(nodeId -> !up.contains(nodeId)).toList();
    }
}
