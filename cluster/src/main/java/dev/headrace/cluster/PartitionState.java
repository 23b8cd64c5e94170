package dev.headrace.cluster;

import java.util.List;

/**
 * Who holds and who leads a partition. The numbers in the lists are node ids, in the order of {@code replicas}. The
 * in-sync and the eligible replicas together are the candidates: each has held everything that was acknowledged.
 *
 * @param replicas the preferred leader first; during a move, those from before it and then those being added
 * @param inSync it has the leader, if there is one, and only nodes that are alive; so it may be empty
 * @param eligible replicas outside the in-sync set that hold everything acknowledged, and so may lead (KIP-966)
 * @param unverified candidates that have restarted after an unclean stop, and whose logs nobody has compared since
 * @param lastMembers replicas that ceased to be candidates since the partition last worked, because they may have lost
 *     records that were acknowledged but not synced
 * @param minInSync the size below which the in-sync set acknowledges nothing; never more than the number of replicas
 * @param partitionEpoch rises with every change to any of this
 */
public record PartitionState(
        List<Integer> replicas,
        List<Integer> inSync,
        List<Integer> eligible,
        List<Integer> unverified,
        List<Integer> lastMembers,
        int minInSync,
        Leadership leadership,
        int partitionEpoch,
        Assignment assignment) {

    public static final int NO_LEADER = -1;

    /** A leader, or {@link #NO_LEADER}, and the epoch that no other term of leadership shares. */
    public record Leadership(int leader, int epoch) {}

    public PartitionState {
        replicas = List.copyOf(replicas);
        inSync = List.copyOf(inSync);
        eligible = List.copyOf(eligible);
        unverified = List.copyOf(unverified);
        lastMembers = List.copyOf(lastMembers);
    }

    /** A new partition is empty, so all its replicas are in sync. The first leads. */
    public static PartitionState initial(List<Integer> replicas, int minInSync) {
        return initial(replicas, minInSync, false);
    }

    /** The same, where an operator may have chosen the nodes. */
    public static PartitionState initial(List<Integer> replicas, int minInSync, boolean manual) {
        var first = new Leadership(replicas.get(0), 0);
        return new PartitionState(
                replicas,
                replicas,
                List.of(),
                List.of(),
                List.of(),
                minInSync,
                first,
                0,
                Assignment.settled(replicas.size(), manual));
    }

    public int leader() {
        return leadership.leader();
    }

    public int leaderEpoch() {
        return leadership.epoch();
    }

    public boolean hasLeader() {
        return leader() != NO_LEADER;
    }

    public int preferredLeader() {
        return replicas.get(0);
    }

    /** The replicas once the move under way, if any, is done. */
    public List<Integer> intendedReplicas() {
        return assignment.isMoving() ? assignment.target() : replicas;
    }

    /** The replicas but for those being added, which is what cancelling the move would leave. */
    public List<Integer> establishedReplicas() {
        return assignment.adding().isEmpty()
                ? replicas
                : replicas.stream()
                        .filter(id -> !assignment.adding().contains(id))
                        .toList();
    }

    public boolean isCandidate(int nodeId) {
        return inSync.contains(nodeId) || eligible.contains(nodeId);
    }

    public List<Integer> candidates() {
        return replicas.stream().filter(this::isCandidate).toList();
    }

    /** Whether the partition has no other replica, but for added ones that have yet to catch up. */
    public boolean isOnlyCopy(int nodeId) {
        return replicas.stream()
                .allMatch(id -> id == nodeId
                        || (assignment.adding().contains(id) && !isCandidate(id) && !lastMembers.contains(id)));
    }

    /** Whether the replica could take over from a working leader. */
    public boolean isInSyncAndVerified(int nodeId) {
        return inSync.contains(nodeId) && !unverified.contains(nodeId);
    }

    /** Starts a new leader epoch, even if the leader stays the same. */
    public PartitionState ledBy(int leader) {
        var next = new Leadership(leader, leaderEpoch() + 1);
        return new PartitionState(
                replicas, inSync, eligible, unverified, lastMembers, minInSync, next, partitionEpoch + 1, assignment);
    }

    /** Returns this same object if the minimum is unchanged. A led set that meets its minimum needs no eligible replicas. */
    public PartitionState withMinInSync(int minimum) {
        if (minimum == minInSync) {
            return this;
        }
        List<Integer> stillEligible = hasLeader() && inSync.size() >= minimum ? List.of() : eligible;
        List<Integer> stillUnverified = unverified.stream()
                .filter(nodeId -> inSync.contains(nodeId) || stillEligible.contains(nodeId))
                .toList();
        return new PartitionState(
                replicas,
                inSync,
                stillEligible,
                stillUnverified,
                lastMembers,
                minimum,
                leadership,
                partitionEpoch + 1,
                assignment);
    }
}
