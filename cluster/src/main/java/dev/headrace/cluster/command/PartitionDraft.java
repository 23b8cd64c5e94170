package dev.headrace.cluster.command;

import static dev.headrace.cluster.PartitionState.NO_LEADER;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;

/** A partition while one command changes it. Every rule for who is a candidate, who leads and when a move ends is here. */
final class PartitionDraft {
    private final PartitionState before;
    private final ClusterImage image;
    private final Map<String, String> overrides;
    private final Set<Integer> inSync;
    private final Set<Integer> eligible;
    private final Set<Integer> unverified;
    private final Set<Integer> lastMembers;
    private ReplicaSet replicas;
    private int minInSync;
    private int leader;
    private boolean newLeaderEpoch;
    private boolean leaderConsents;

    /** The image has the nodes and settings as the command leaves them. The overrides are the topic's. */
    PartitionDraft(PartitionState before, ClusterImage image, Map<String, String> overrides) {
        this.before = before;
        this.image = image;
        this.overrides = overrides;
        replicas = new ReplicaSet(before.replicas(), before.assignment());
        minInSync = before.minInSync();
        inSync = new TreeSet<>(before.inSync());
        eligible = new TreeSet<>(before.eligible());
        unverified = new TreeSet<>(before.unverified());
        lastMembers = new TreeSet<>(before.lastMembers());
        leader = before.leader();
    }

    /** The replica leaves the in-sync set with its log intact. Below the minimum nothing is acknowledged without it. */
    PartitionDraft leave(int nodeId) {
        depose(nodeId);
        if (inSync.remove(nodeId) && !meetsMinimum()) {
            eligible.add(nodeId);
        }
        return this;
    }

    /** The replica's log cannot be relied on at all. */
    PartitionDraft disqualify(int nodeId) {
        depose(nodeId);
        inSync.remove(nodeId);
        eligible.remove(nodeId);
        lastMembers.remove(nodeId);
        return this;
    }

    /** The node has registered. It may have lost appends that others saw, so it never resumes a leader epoch. */
    PartitionDraft restart(int nodeId, boolean cleanStop, boolean mayHaveHeldUnsynced) {
        if (!cleanStop && isCandidate(nodeId)) {
            if (mayHaveHeldUnsynced) {
                disqualify(nodeId);
                lastMembers.add(nodeId);
            } else {
                depose(nodeId);
                unverified.add(nodeId);
            }
        }
        // With nobody to compare its log with, there is nothing to wait for.
        if (leader == nodeId || isOnlyHope(nodeId)) {
            lead(nodeId);
        }
        return this;
    }

    /** A partition that works will not wait for a dead node, should it later lose its candidates. */
    PartitionDraft forgetIfWorking(int nodeId) {
        if (isWorking()) {
            lastMembers.remove(nodeId);
        }
        return this;
    }

    /** The leader's own choice of in-sync set, with which it also agrees to give way if that ends a move. */
    PartitionDraft changeInSync(List<Integer> next, List<Integer> vouchedFor) {
        leaderConsents = true;
        eligible.addAll(inSync);
        inSync.clear();
        inSync.addAll(next);
        eligible.removeAll(inSync);
        lastMembers.removeAll(inSync);
        vouchedFor.forEach(unverified::remove);
        if (meetsMinimum()) {
            lastMembers.clear();
        }
        return this;
    }

    /** Starts a move, or replaces the one under way. */
    PartitionDraft moveTo(List<Integer> target, int wantedReplicas, boolean manual) {
        replicas = replicas.aimedAt(target, wantedReplicas, manual);
        return this;
    }

    /**
     * The node ceases to be a replica, whatever it holds. Follow with {@link #acceptLoss} if that may have been the last
     * good copy, and with {@link #elect}.
     */
    PartitionDraft drop(int nodeId) {
        if (replicas.all().contains(nodeId)) {
            disqualify(nodeId);
            replicas = replicas.without(nodeId, this::isNeeded);
            recomputeMinimum();
        }
        return this;
    }

    /**
     * If no good copy is left, the longest of the other logs will lead once all their nodes are alive. With no replica
     * left at all, the partition starts again, empty, on the given node.
     */
    PartitionDraft acceptLoss(IntSupplier newHome) {
        if (replicas.all().isEmpty()) {
            replicas = ReplicaSet.settled(List.of(newHome.getAsInt()), replicas.assignment());
            eligible.addAll(replicas.all());
        } else if (replicas.all().stream().noneMatch(this::isNeeded)) {
            lastMembers.addAll(replicas.all());
        }
        return this;
    }

    PartitionDraft recomputeMinimum() {
        int established = Math.max(1, replicas.established().size());
        int due = minimumFor(established);
        // Replicas that are only wanted keep the minimum up. They do not raise it during a move, nor out of the in-sync
        // set's reach when the move is called off.
        minInSync = replicas.isMoving() || inSync.size() < due
                ? Math.min(due, Math.max(minInSync, Partitions.minInSync(image, overrides, established)))
                : due;
        return this;
    }

    /**
     * If there is no leader, takes a verified replica that can serve: one in sync, else an eligible one. Among those, a
     * node that is drained or leaving comes last.
     */
    PartitionDraft elect(IntPredicate canServe) {
        for (Set<Integer> pool : List.of(inSync, eligible)) {
            electFrom(pool, canServe.and(image::isServing));
            electFrom(pool, canServe);
        }
        return this;
    }

    private void electFrom(Set<Integer> pool, IntPredicate canServe) {
        if (leader != NO_LEADER) {
            return;
        }
        for (int nodeId : replicas.inOrderOfPreference()) {
            if (pool.contains(nodeId) && !unverified.contains(nodeId) && canServe.test(nodeId)) {
                lead(nodeId);
                return;
            }
        }
    }

    /** From now on this replica's log is the partition's. */
    PartitionDraft lead(int nodeId) {
        leader = nodeId;
        newLeaderEpoch = true;
        inSync.add(nodeId);
        eligible.remove(nodeId);
        unverified.remove(nodeId);
        lastMembers.remove(nodeId);
        return this;
    }

    /** The new leader may lack what the others hold, so their logs count for nothing until they have followed it. */
    PartitionDraft leadUncleanly(int nodeId) {
        replicas.all().forEach(this::disqualify);
        return lead(nodeId);
    }

    /** The state that was started from if nothing has changed, else the next one. */
    PartitionState finish() {
        advanceMove();
        return build(before.partitionEpoch()).equals(before) ? before : build(before.partitionEpoch() + 1);
    }

    PartitionState finishInNextEpoch() {
        advanceMove();
        return build(before.partitionEpoch() + 1);
    }

    /** For a partition that nobody has seen yet. */
    PartitionState finishAsNew() {
        newLeaderEpoch = false;
        return build(before.partitionEpoch());
    }

    private void advanceMove() {
        if (!replicas.isMoving()) {
            return;
        }
        dropAbandoned();
        if (!isOnlyReordered() && !targetCanTakeOver()) {
            return;
        }
        // A working leader first passes on all that it has appended, and then asks for the end itself.
        if (replicas.outgoing().contains(leader) && !leaderConsents) {
            return;
        }
        replicas.outgoing().forEach(this::disqualify);
        replicas = replicas.arrived();
        recomputeMinimum().elect(image::isAlive);
    }

    /** Replicas that an earlier target added go at once, unless the partition may yet depend on them. */
    private void dropAbandoned() {
        for (int nodeId : replicas.outgoing()) {
            boolean abandoned = replicas.adding().contains(nodeId) && !isNeeded(nodeId);
            if (abandoned && replicas.all().stream().anyMatch(this::isNeeded)) {
                drop(nodeId);
            }
        }
    }

    private boolean isOnlyReordered() {
        return replicas.adding().isEmpty() && replicas.outgoing().isEmpty();
    }

    /** Whether the target alone is as safe as the partition is without the added replicas, and can acknowledge. */
    private boolean targetCanTakeOver() {
        List<Integer> target = replicas.target();
        List<Integer> sound = target.stream()
                .filter(nodeId -> inSync.contains(nodeId) && !unverified.contains(nodeId))
                .toList();
        long inSyncWithoutMove =
                replicas.established().stream().filter(inSync::contains).count();
        boolean copied = replicas.adding().stream().filter(target::contains).allMatch(sound::contains);
        boolean noWeaker = sound.size() >= Math.min(inSyncWithoutMove, target.size());
        return copied && noWeaker && sound.size() >= minimumFor(target.size());
    }

    private int minimumFor(int replicaCount) {
        return Partitions.minInSync(
                image, overrides, replicaCount, replicas.assignment().wantedReplicas());
    }

    private boolean isNeeded(int nodeId) {
        return isCandidate(nodeId) || lastMembers.contains(nodeId);
    }

    private PartitionState build(int partitionEpoch) {
        if (isWorking()) {
            eligible.clear();
        }
        unverified.removeIf(nodeId -> !isCandidate(nodeId));
        return new PartitionState(
                replicas.all(),
                ordered(inSync),
                ordered(eligible),
                ordered(unverified),
                ordered(lastMembers),
                minInSync,
                new PartitionState.Leadership(leader, before.leaderEpoch() + (newLeaderEpoch ? 1 : 0)),
                partitionEpoch,
                replicas.assignment());
    }

    private void depose(int nodeId) {
        if (leader == nodeId) {
            leader = NO_LEADER;
            newLeaderEpoch = true;
        }
    }

    private boolean isOnlyHope(int nodeId) {
        return replicas.all().stream().allMatch(replica -> isNeeded(replica) == (replica == nodeId));
    }

    private boolean isCandidate(int nodeId) {
        return inSync.contains(nodeId) || eligible.contains(nodeId);
    }

    /** Without a leader nothing is acknowledged, however low the minimum has become. */
    private boolean isWorking() {
        return leader != NO_LEADER && meetsMinimum();
    }

    private boolean meetsMinimum() {
        return inSync.size() >= minInSync;
    }

    private List<Integer> ordered(Set<Integer> nodeIds) {
        if (nodeIds.isEmpty()) {
            return List.of();
        }
        return nodeIds.size() == replicas.all().size()
                ? replicas.all()
                : replicas.all().stream().filter(nodeIds::contains).toList();
    }
}
