package dev.headrace.cluster;

import java.util.List;

/**
 * Who holds and who leads a partition. The numbers in the lists are node ids.
 *
 * @param replicas the preferred leader first
 * @param eligible replicas outside the in-sync set that hold everything acknowledged, and so may lead (KIP-966)
 * @param minInSync the size below which the in-sync set acknowledges nothing; never more than the number of replicas
 * @param partitionEpoch rises with every change to any of this
 */
public record PartitionState(
        List<Integer> replicas,
        List<Integer> inSync,
        List<Integer> eligible,
        int minInSync,
        Leadership leadership,
        int partitionEpoch) {

    public static final int NO_LEADER = -1;

    /** A leader, or {@link #NO_LEADER}, and the epoch that no other term of leadership shares. */
    public record Leadership(int leader, int epoch) {}

    public PartitionState {
        replicas = List.copyOf(replicas);
        inSync = List.copyOf(inSync);
        eligible = List.copyOf(eligible);
    }

    /** A new partition is empty, so all its replicas are in sync. The first leads. */
    public static PartitionState initial(List<Integer> replicas, int minInSync) {
        return new PartitionState(replicas, replicas, List.of(), minInSync, new Leadership(replicas.get(0), 0), 0);
    }

    public int leader() {
        return leadership.leader();
    }

    public int leaderEpoch() {
        return leadership.epoch();
    }

    /** Starts a new leader epoch, even if the leader stays the same. */
    public PartitionState ledBy(int leader) {
        var next = new Leadership(leader, leaderEpoch() + 1);
        return new PartitionState(replicas, inSync, eligible, minInSync, next, partitionEpoch + 1);
    }

    /** Returns this same object if the minimum is unchanged. A set that meets its minimum needs no eligible replicas. */
    public PartitionState withMinInSync(int minimum) {
        if (minimum == minInSync) {
            return this;
        }
        List<Integer> stillEligible = inSync.size() >= minimum ? List.of() : eligible;
        return new PartitionState(replicas, inSync, stillEligible, minimum, leadership, partitionEpoch + 1);
    }
}
