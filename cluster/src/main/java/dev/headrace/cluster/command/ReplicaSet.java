package dev.headrace.cluster.command;

import dev.headrace.cluster.Assignment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The nodes that hold a partition, and those that should. {@link PartitionDraft} knows when each step is safe. */
record ReplicaSet(List<Integer> all, Assignment assignment) {
    static ReplicaSet settled(List<Integer> nodeIds, Assignment like) {
        return new ReplicaSet(nodeIds, Assignment.settled(like.wantedReplicas(), like.manual()));
    }

    boolean isMoving() {
        return assignment.isMoving();
    }

    List<Integer> target() {
        return assignment.target();
    }

    List<Integer> adding() {
        return assignment.adding();
    }

    List<Integer> established() {
        return adding().isEmpty() ? all : only(all, nodeId -> !adding().contains(nodeId));
    }

    /** Those that the move will drop. */
    List<Integer> outgoing() {
        return isMoving() ? only(all, nodeId -> !target().contains(nodeId)) : List.of();
    }

    /** Those that will stay come first, so that leadership need not pass twice. */
    List<Integer> inOrderOfPreference() {
        return isMoving() ? joined(target(), outgoing()) : all;
    }

    ReplicaSet aimedAt(List<Integer> target, int wantedReplicas, boolean manual) {
        List<Integer> missing = only(target, nodeId -> !all.contains(nodeId));
        return new ReplicaSet(
                joined(all, missing), new Assignment(wantedReplicas, manual, target, joined(adding(), missing)));
    }

    ReplicaSet arrived() {
        return settled(target(), assignment);
    }

    /**
     * If the node was in the target, an outgoing replica stays in its place, so that losing one copy does not cost a
     * second. If only added replicas are left, the good ones among them are the partition from now on.
     */
    ReplicaSet without(int nodeId, Predicate<Integer> isGood) {
        List<Integer> rest = only(all, id -> id != nodeId);
        if (!isMoving() || rest.isEmpty()) {
            return settled(rest, assignment);
        }
        List<Integer> target = new ArrayList<>(target());
        if (target.remove(Integer.valueOf(nodeId))) {
            outgoing().stream()
                    .min(Comparator.comparing(id -> !isGood.test(id)))
                    .ifPresent(target::add);
        }
        List<Integer> adding = only(adding(), rest::contains);
        if (adding.size() == rest.size()) {
            adding = rest.stream().anyMatch(isGood) ? only(adding, isGood.negate()) : List.of();
        }
        return new ReplicaSet(
                joined(only(rest, Predicate.not(adding::contains)), adding),
                new Assignment(assignment.wantedReplicas(), assignment.manual(), target, adding));
    }

    private static List<Integer> only(List<Integer> nodeIds, Predicate<Integer> wanted) {
        return nodeIds.stream().filter(wanted).toList();
    }

    private static List<Integer> joined(List<Integer> first, List<Integer> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
