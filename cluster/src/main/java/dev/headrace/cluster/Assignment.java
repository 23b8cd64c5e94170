package dev.headrace.cluster;

import java.util.List;

/**
 * What a partition's replicas should be. A move adds replicas, waits until they are in sync, and then drops those that
 * are not in its target.
 *
 * @param wantedReplicas how many it should have; it has fewer after a node was forgotten, until others take over
 * @param manual an operator chose its nodes, so the balancer moves a replica only off a node that is going away
 * @param target the replicas once the move under way is done, the preferred leader first; empty if there is no move
 * @param adding those that were not replicas before the move, and so do not raise the minimum. One that an earlier
 *     target added stays, outside the target, for as long as the partition may depend on it
 */
public record Assignment(int wantedReplicas, boolean manual, List<Integer> target, List<Integer> adding) {
    public Assignment {
        target = List.copyOf(target);
        adding = List.copyOf(adding);
    }

    /** With no move under way. */
    public static Assignment settled(int wantedReplicas, boolean manual) {
        return new Assignment(wantedReplicas, manual, List.of(), List.of());
    }

    public boolean isMoving() {
        return !target.isEmpty();
    }
}
