package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Witnesses;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;

/** Elections that were decided outside the log, each on its own merits. Replies with an outcome for each, in order. */
public record ElectLeaders(List<Election> elections) implements Command<List<Outcome>> {
    /** So many fit in one command. */
    public static final int MAX_ELECTIONS = 2000;

    /** What entitles a replica to lead. */
    public enum Basis {
        /** It is the first replica, in sync and verified. */
        PREFERRED,
        /** It has the highest log among the candidates that could be reached, and those are enough {@link Witnesses}. */
        COMPARED,
        /** There is no candidate, and it has the highest log among all the last members. */
        LAST_MEMBER,
        /** Nothing does; an operator would rather lose records than wait. */
        UNCLEAN
    }

    /**
     * One partition's new leader.
     *
     * @param consulted the nodes that the choice rests on, the new leader among them
     */
    public record Election(
            PartitionId partition, int partitionEpoch, Basis basis, int leader, List<NodeEpoch> consulted) {
        public Election {
            consulted = List.copyOf(consulted);
        }

        /** The election of the first replica of a partition of this image. */
        public static Election ofPreferred(PartitionId partition, ClusterImage image) {
            PartitionState state = Objects.requireNonNull(image.partition(partition));
            ClusterNode node = Objects.requireNonNull(image.node(state.preferredLeader()));
            return new Election(
                    partition, state.partitionEpoch(), Basis.PREFERRED, node.id(), List.of(NodeEpoch.of(node)));
        }
    }

    public ElectLeaders {
        elections = List.copyOf(elections);
    }

    @Override
    public boolean isAdministrative() {
        return elections.stream()
                .anyMatch(election -> election.basis() == Basis.PREFERRED || election.basis() == Basis.UNCLEAN);
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        var edits = new PartitionEdits(image);
        List<Outcome> outcomes = new ArrayList<>();
        for (Election election : elections) {
            outcomes.add(hold(election, edits, image));
        }
        return new Applied<>(edits.finish(), outcomes);
    }

    private static Outcome hold(Election election, PartitionEdits edits, ClusterImage image) {
        PartitionState state = edits.get(election.partition());
        if (state == null
                || state.partitionEpoch() != election.partitionEpoch()
                || !election.consulted().stream().allMatch(node -> node.isAliveIn(image))) {
            return Outcome.STALE;
        }
        if (!isEntitled(election, state)) {
            return new Outcome(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE, "Node " + election.leader() + " may not lead");
        }
        var draft = edits.draft(election.partition());
        int leader = election.leader();
        edits.put(
                election.partition(),
                (election.basis() == Basis.UNCLEAN ? draft.leadUncleanly(leader) : draft.lead(leader)).finish());
        return Outcome.DONE;
    }

    private static boolean isEntitled(Election election, PartitionState state) {
        int leader = election.leader();
        List<Integer> consulted =
                election.consulted().stream().map(NodeEpoch::nodeId).toList();
        if (!consulted.contains(leader)) {
            return false;
        }
        return switch (election.basis()) {
            case PREFERRED -> leader == state.preferredLeader() && state.isInSyncAndVerified(leader);
            case COMPARED -> !state.hasLeader() && state.isCandidate(leader) && Witnesses.suffice(state, consulted);
            case LAST_MEMBER ->
                state.candidates().isEmpty()
                        && state.lastMembers().contains(leader)
                        && consulted.containsAll(state.lastMembers());
            case UNCLEAN -> !state.hasLeader() && state.replicas().contains(leader);
        };
    }
}
