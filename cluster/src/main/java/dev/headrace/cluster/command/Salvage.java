package dev.headrace.cluster.command;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Liveness;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;

/**
 * Makes the first image of a new cluster from what one survivor knew of the old. It is no command, since there is no
 * majority to commit one. The old cluster may have gone on for long after that image, so nothing in it is taken to be
 * the last word: neither the numbers that were handed out, nor which replicas were in sync, nor where they were.
 */
public final class Salvage {
    public static final int NODE_IDS_SKIPPED = 1_000;
    public static final int LEADER_EPOCHS_SKIPPED = 1_000_000;
    public static final long PRODUCER_IDS_SKIPPED = 1L << 32;

    /** An election names every node that it consulted, and a batch of elections has to fit in one command. */
    public static final int MAX_NODES_SEARCHED = 32;

    /** So that a backup which is restored twice does not hand out the same ids twice. */
    private static final long PRODUCER_IDS_PER_MS = 1_000;

    /** Why a partition may lack records that were acknowledged. */
    public enum Risk {
        /** None of its replicas is on a node that remains. */
        NO_COPY,
        /** None of those that remain was known to be whole. */
        NOT_IN_SYNC,
        /** Those that are gone were enough to acknowledge records without the others, and may have since. */
        MAY_HAVE_FALLEN_BEHIND
    }

    /** A partition at risk, with its replicas as the survivor knew them. */
    public record Loss(String topic, int partition, Risk risk, List<Integer> remaining, List<Integer> gone) {}

    private final ClusterImage old;
    private final List<Integer> members;
    private final LostNodes lost;

    /** The members are the nodes of the image that remain, the survivor first. */
    public Salvage(ClusterImage old, List<Integer> members) {
        this.old = old;
        this.members = List.copyOf(members);
        lost = new LostNodes(old.nodes().stream()
                .map(ClusterNode::id)
                .filter(id -> !members.contains(id))
                .collect(Collectors.toSet()));
    }

    public List<Integer> shutOut() {
        return lost.nodeIds().stream().sorted().toList();
    }

    /** The partitions at risk, given those of which the survivor has records. */
    public List<Loss> losses(Set<PartitionId> onSurvivor) {
        List<Loss> losses = new ArrayList<>();
        for (Topic topic : old.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState state = topic.partitions().get(index);
                List<Integer> remaining = remaining(state.replicas());
                List<Integer> gone = state.replicas().stream()
                        .filter(lost.nodeIds()::contains)
                        .toList();
                if (remaining.isEmpty() && !onSurvivor.contains(topic.partitionId(index))) {
                    losses.add(new Loss(topic.name(), index, Risk.NO_COPY, remaining, gone));
                } else if (remaining.isEmpty() || lost.holdLastGoodCopy(state)) {
                    losses.add(new Loss(topic.name(), index, Risk.NOT_IN_SYNC, remaining, gone));
                } else if (gone.size() >= state.minInSync()) {
                    losses.add(new Loss(topic.name(), index, Risk.MAY_HAVE_FALLEN_BEHIND, remaining, gone));
                }
            }
        }
        return losses;
    }

    /** Every member is dead in it, and has never registered. */
    public ClusterImage image(String clusterId, long nowMs) {
        ClusterImage next = old.withClusterId(clusterId)
                .withNextNodeId(old.nextNodeId() + NODE_IDS_SKIPPED)
                .withNextProducerId(Math.max(old.nextProducerId() + PRODUCER_IDS_SKIPPED, nowMs * PRODUCER_IDS_PER_MS));
        for (ClusterNode node : old.nodes()) {
            next = members.contains(node.id())
                    ? next.withNode(unstarted(node)).withStanding(node.id(), Standing.ORDINARY)
                    : next.withDeparture(Departure.of(node, Departure.Reason.SHUT_OUT, nowMs));
        }
        for (Topic topic : old.topics()) {
            next = next.withTopic(topic.mapPartitions(state -> salvage(topic, state)));
        }
        return next;
    }

    private static ClusterNode unstarted(ClusterNode node) {
        return new ClusterNode(
                node.id(),
                node.epoch() + 1,
                node.directoryId(),
                node.rack(),
                node.addresses(),
                node.formatLevels(),
                new ClusterNode.Run(0, 0, Liveness.DEAD, false));
    }

    /**
     * No replica is a candidate, so the longest log leads once all have reported. The other members report too, as
     * replicas that an abandoned move has added: the partition may have moved to one since, or from one whose copy is
     * older. They are dropped again once the partition works without them.
     */
    private PartitionState salvage(Topic topic, PartitionState state) {
        if (state.leaderEpoch() > Integer.MAX_VALUE - 2 * LEADER_EPOCHS_SKIPPED) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The topic " + Text.quote(topic.name()) + " has too few leader epochs left for another recovery");
        }
        List<Integer> listed = remaining(state.replicas());
        List<Integer> home = Stream.of(remaining(state.establishedReplicas()), listed, members.subList(0, 1))
                .filter(nodeIds -> !nodeIds.isEmpty())
                .findFirst()
                .orElseThrow();
        List<Integer> others = (members.size() <= MAX_NODES_SEARCHED ? members : listed)
                .stream().filter(id -> !home.contains(id)).toList();
        List<Integer> all = Stream.concat(home.stream(), others.stream()).toList();
        Assignment was = state.assignment();
        return new PartitionState(
                all,
                List.of(),
                List.of(),
                List.of(),
                all,
                Partitions.minInSync(old, topic.overrides(), home.size()),
                new PartitionState.Leadership(PartitionState.NO_LEADER, state.leaderEpoch() + LEADER_EPOCHS_SKIPPED),
                state.partitionEpoch() + 1,
                new Assignment(was.wantedReplicas(), was.manual(), others.isEmpty() ? List.of() : home, others));
    }

    private List<Integer> remaining(List<Integer> nodeIds) {
        return nodeIds.stream().filter(id -> !lost.nodeIds().contains(id)).toList();
    }
}
