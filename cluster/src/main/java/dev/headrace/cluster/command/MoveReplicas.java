package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Says where partitions' replicas should be, each on its own merits. Replies with an outcome for each, in order.
 *
 * <p>The missing replicas are added at once. The others are dropped by whichever command makes that safe, which may be
 * this one. A new target replaces that of a move under way, so {@link PartitionState#establishedReplicas} cancels it.
 */
public record MoveReplicas(List<Move> moves) implements Command<List<Outcome>> {
    /** So many fit in one command. */
    public static final int MAX_MOVES = 2000;

    /**
     * One partition's new replicas.
     *
     * @param decidedOn the partition epoch, or {@link #ANY_EPOCH}
     * @param target the preferred leader first
     * @param wantedReplicas see {@link dev.headrace.cluster.Assignment}, also for {@code manual}
     */
    public record Move(PartitionId partition, int decidedOn, List<Integer> target, int wantedReplicas, boolean manual) {
        public static final int ANY_EPOCH = -1;

        public Move {
            target = List.copyOf(target);
        }

        private boolean isInForce(@Nullable PartitionState state) {
            return state != null
                    && state.intendedReplicas().equals(target)
                    && state.assignment().wantedReplicas() == wantedReplicas
                    && state.assignment().manual() == manual;
        }
    }

    public MoveReplicas {
        moves = List.copyOf(moves);
    }

    @Override
    public boolean isAdministrative() {
        return moves.stream().anyMatch(move -> move.manual() || move.decidedOn() == Move.ANY_EPOCH);
    }

    @Override
    public List<Outcome> replyToRepeat(List<Outcome> reply, ClusterImage image) {
        List<Outcome> outcomes = new ArrayList<>();
        for (int i = 0; i < moves.size(); i++) {
            Move move = moves.get(i);
            outcomes.add(move.isInForce(image.partition(move.partition())) ? Outcome.DONE : reply.get(i));
        }
        return outcomes;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        var edits = new PartitionEdits(image);
        List<Outcome> outcomes = new ArrayList<>();
        for (Move move : moves) {
            Outcome outcome = check(move, edits.get(move.partition()), image);
            if (outcome.isDone()) {
                PartitionDraft draft = edits.draft(move.partition());
                edits.put(
                        move.partition(),
                        draft.moveTo(move.target(), move.wantedReplicas(), move.manual())
                                .finish());
            }
            outcomes.add(outcome);
        }
        return new Applied<>(edits.finish(), outcomes);
    }

    private static Outcome check(Move move, @Nullable PartitionState state, ClusterImage image) {
        if (state == null) {
            return new Outcome(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no partition " + move.partition());
        }
        if (move.decidedOn() != Move.ANY_EPOCH && move.decidedOn() != state.partitionEpoch()) {
            return Outcome.STALE;
        }
        if (move.target().isEmpty() || move.wantedReplicas() < 1) {
            return invalid("A partition needs at least one replica; name a node for it");
        }
        if (Set.copyOf(move.target()).size() < move.target().size()) {
            return invalid("A node can hold only one replica of a partition; name each once, unlike " + move.target());
        }
        for (int nodeId : move.target()) {
            if (image.node(nodeId) == null) {
                return invalid("There is no node " + nodeId + " to hold a replica; see `headrace node list`");
            }
        }
        return Outcome.DONE;
    }

    private static Outcome invalid(String why) {
        return new Outcome(Errors.INVALID_REPLICA_ASSIGNMENT, why);
    }
}
