package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.MoveReplicas.Move;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** An operator's own moves. The balancer leaves their partitions alone afterwards. Any thread may call it. */
public final class Reassignments {
    public static final String REASSIGN = "partition.reassign";
    public static final String CANCEL = "partition.cancel-reassignment";

    /** So many moves and their audit entries fit in one Raft entry. */
    private static final int MOVES_PER_COMMAND = 500;
    /** Each lost attempt means that a partition changed in the moment between the decision and its commit. */
    private static final int MAX_ATTEMPTS = 20;

    /**
     * Where one partition is to be.
     *
     * @param target the preferred leader first; null to cancel the move under way
     */
    public record Request(
            String topic, int partition, @Nullable List<Integer> target) {
        private Deed deed() {
            return target == null
                    ? new Deed(CANCEL, topic, "partition " + partition)
                    : new Deed(REASSIGN, topic, "partition " + partition + " to " + target);
        }
    }

    private final List<Request> requests;
    private final boolean mayResize;
    private final Auditor by;
    /** One step of the chain of futures at a time writes to it. */
    private final List<Outcome> outcomes;

    private Reassignments(List<Request> requests, boolean mayResize, Auditor by) {
        this.requests = requests;
        this.mayResize = mayResize;
        this.by = by;
        outcomes = new ArrayList<>(Collections.nCopies(requests.size(), Outcome.STALE));
    }

    /**
     * Gives an outcome for each request, in order, once the moves have begun.
     *
     * @param mayResize whether a target may have another number of replicas than its partition
     */
    public static CompletableFuture<List<Outcome>> alter(List<Request> requests, boolean mayResize, Auditor by) {
        var all = new Reassignments(requests, mayResize, by);
        CompletableFuture<Void> done = CompletableFuture.allOf();
        for (int from = 0; from < requests.size(); from += MOVES_PER_COMMAND) {
            List<Integer> part = IntStream.range(from, Math.min(requests.size(), from + MOVES_PER_COMMAND))
                    .boxed()
                    .toList();
            done = done.thenCompose(unused -> all.attempt(part, MAX_ATTEMPTS));
        }
        return done.thenApply(unused -> all.outcomes);
    }

    private CompletableFuture<Void> attempt(List<Integer> positions, int attemptsLeft) {
        ClusterImage image = by.image();
        List<Integer> valid = new ArrayList<>();
        List<Move> moves = new ArrayList<>();
        for (int position : positions) {
            Request request = requests.get(position);
            try {
                if (attemptsLeft == 0) {
                    throw new Refusal(Errors.REQUEST_TIMED_OUT, "The partition kept changing; try again");
                }
                moves.add(decide(request, image));
                valid.add(position);
            } catch (Refusal refusal) {
                outcomes.set(position, Outcome.of(by.refused(request.deed(), refusal)));
            }
        }
        if (moves.isEmpty()) {
            return CompletableFuture.allOf();
        }
        List<Deed> deeds =
                valid.stream().map(position -> requests.get(position).deed()).toList();
        return by.submit(deeds, new MoveReplicas(moves)).thenCompose(replies -> {
            IntStream.range(0, valid.size()).forEach(i -> outcomes.set(valid.get(i), replies.get(i)));
            return attempt(
                    valid.stream()
                            .filter(position -> outcomes.get(position).equals(Outcome.STALE))
                            .toList(),
                    attemptsLeft - 1);
        });
    }

    private Move decide(Request request, ClusterImage image) {
        Topic topic = TopicAdmin.existing(image, request.topic());
        PartitionState state = topic.partition(request.partition());
        if (state == null) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic " + topic.name() + " has no partition " + request.partition());
        }
        PartitionId id = topic.partitionId(request.partition());
        List<Integer> target = request.target();
        if (target == null) {
            if (!state.assignment().isMoving()) {
                throw new Refusal(Errors.NO_REASSIGNMENT_IN_PROGRESS, "The partition has no move to cancel");
            }
            target = state.establishedReplicas();
            // Stopping the balancer's move is no choice of nodes, nor a wish to do without a missing replica.
            if (!state.assignment().manual()) {
                return new Move(
                        id, state.partitionEpoch(), target, state.assignment().wantedReplicas(), false);
            }
        } else {
            TopicPlanner.checkChosen(target, state.establishedReplicas(), Pin.of(image.settingsOf(topic)), image);
            int replicas = state.intendedReplicas().size();
            if (!mayResize && target.size() != replicas) {
                throw new Refusal(
                        Errors.INVALID_REPLICATION_FACTOR,
                        "The partition has " + replicas + " replicas and would have " + target.size()
                                + "; name as many nodes, or allow the replication factor to change");
            }
        }
        return new Move(id, state.partitionEpoch(), target, target.size(), true);
    }
}
