package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/**
 * A leader changes in-sync sets, each on its own merits. Replies with an outcome for each, in order. A change that is
 * accepted always raises the partition epoch, which is how the leader knows that no copy of it can still take effect.
 */
public record ChangeInSync(List<Change> changes) implements Command<List<Outcome>> {
    /** So many fit in one command. */
    public static final int MAX_CHANGES = 2000;

    /**
     * The new set for one partition.
     *
     * @param vouched the replicas that join the set or cease to be unverified, as they were when they had caught up
     */
    public record Change(
            PartitionId partition, int leaderEpoch, int partitionEpoch, List<Integer> inSync, List<NodeEpoch> vouched) {
        public Change {
            inSync = List.copyOf(inSync);
            vouched = List.copyOf(vouched);
        }

        /** Whether, applied to this image, it would end a move that takes the partition away from its leader. */
        public boolean endsLeadershipIn(ClusterImage image) {
            var edits = new PartitionEdits(image);
            PartitionState state = edits.get(partition);
            return state != null
                    && check(this, state, image).isDone()
                    && applyIn(edits).leader() != state.leader();
        }

        private PartitionState applyIn(PartitionEdits edits) {
            return edits.draft(partition).changeInSync(inSync, vouchedIds()).finishInNextEpoch();
        }

        private List<Integer> vouchedIds() {
            return vouched.stream().map(NodeEpoch::nodeId).toList();
        }
    }

    public ChangeInSync {
        changes = List.copyOf(changes);
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        var edits = new PartitionEdits(image);
        List<Outcome> outcomes = new ArrayList<>();
        for (Change change : changes) {
            PartitionState state = edits.get(change.partition());
            Outcome outcome = state == null ? Outcome.STALE : check(change, state, image);
            if (outcome.isDone()) {
                edits.put(change.partition(), change.applyIn(edits));
            }
            outcomes.add(outcome);
        }
        return new Applied<>(edits.finish(), outcomes);
    }

    private static Outcome check(Change change, PartitionState state, ClusterImage image) {
        if (state.leaderEpoch() != change.leaderEpoch() || state.partitionEpoch() != change.partitionEpoch()) {
            return Outcome.STALE;
        }
        List<Integer> vouchedIds = change.vouchedIds();
        boolean wellFormed = change.inSync().contains(state.leader())
                && state.replicas().containsAll(change.inSync())
                && change.inSync().containsAll(vouchedIds)
                && change.inSync().stream().allMatch(id -> state.inSync().contains(id) || vouchedIds.contains(id));
        if (!wellFormed) {
            return new Outcome(
                    Errors.INVALID_REQUEST,
                    "An in-sync set has the leader, and gains only replicas that it vouches for");
        }
        return change.vouched().stream().allMatch(node -> node.isAliveIn(image))
                ? Outcome.DONE
                : new Outcome(Errors.INELIGIBLE_REPLICA, "A replica has stopped or restarted since it caught up");
    }
}
