package dev.headrace.cluster.command;

import static dev.headrace.cluster.PartitionState.NO_LEADER;

import dev.headrace.cluster.PartitionState;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** A partition while one command changes it. Every rule for who is a candidate and who leads is here. */
final class PartitionDraft {
    private final PartitionState before;
    private final Set<Integer> inSync;
    private final Set<Integer> eligible;
    private final Set<Integer> unverified;
    private final Set<Integer> lastMembers;
    private int leader;
    private boolean newLeaderEpoch;

    PartitionDraft(PartitionState before) {
        this.before = before;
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
        if (leader != NO_LEADER && meetsMinimum()) {
            lastMembers.remove(nodeId);
        }
        return this;
    }

    /** The leader's own choice of in-sync set. */
    PartitionDraft changeInSync(List<Integer> next, List<Integer> vouchedFor) {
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

    /** If there is no leader, takes the first verified replica that can serve: one in sync, else an eligible one. */
    PartitionDraft elect(IntPredicate canServe) {
        for (Set<Integer> pool : List.of(inSync, eligible)) {
            for (int nodeId : before.replicas()) {
                if (leader == NO_LEADER
                        && pool.contains(nodeId)
                        && !unverified.contains(nodeId)
                        && canServe.test(nodeId)) {
                    lead(nodeId);
                }
            }
        }
        return this;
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
        before.replicas().forEach(this::disqualify);
        return lead(nodeId);
    }

    /** The state that was started from if nothing has changed, else the next one. */
    PartitionState finish() {
        return build(before.partitionEpoch()).equals(before) ? before : finishInNextEpoch();
    }

    PartitionState finishInNextEpoch() {
        return build(before.partitionEpoch() + 1);
    }

    /** For a partition that nobody has seen yet. */
    PartitionState finishAsNew() {
        newLeaderEpoch = false;
        return build(before.partitionEpoch());
    }

    private PartitionState build(int partitionEpoch) {
        if (meetsMinimum()) {
            eligible.clear();
        }
        unverified.removeIf(nodeId -> !isCandidate(nodeId));
        return new PartitionState(
                before.replicas(),
                ordered(inSync),
                ordered(eligible),
                ordered(unverified),
                ordered(lastMembers),
                before.minInSync(),
                new PartitionState.Leadership(leader, before.leaderEpoch() + (newLeaderEpoch ? 1 : 0)),
                partitionEpoch,
                before.assignment());
    }

    private void depose(int nodeId) {
        if (leader == nodeId) {
            leader = NO_LEADER;
            newLeaderEpoch = true;
        }
    }

    private boolean isOnlyHope(int nodeId) {
        return before.replicas().stream()
                .allMatch(replica -> (isCandidate(replica) || lastMembers.contains(replica)) == (replica == nodeId));
    }

    private boolean isCandidate(int nodeId) {
        return inSync.contains(nodeId) || eligible.contains(nodeId);
    }

    private boolean meetsMinimum() {
        return inSync.size() >= before.minInSync();
    }

    private List<Integer> ordered(Set<Integer> nodeIds) {
        if (nodeIds.isEmpty()) {
            return List.of();
        }
        return nodeIds.size() == before.replicas().size()
                ? before.replicas()
                : before.replicas().stream().filter(nodeIds::contains).toList();
    }
}
