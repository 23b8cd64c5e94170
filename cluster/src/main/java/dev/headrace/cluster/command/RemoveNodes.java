package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * An operator wants running nodes gone. This only marks them: their leaderships, replicas and votes then go elsewhere,
 * and {@link RetireNode} ends it. Nodes that are leaving or have left already are passed over.
 *
 * @param elasticReplicas the most replicas that an elastic topic is to have
 */
public record RemoveNodes(List<Integer> nodeIds, int elasticReplicas) implements Command<Outcome> {
    public RemoveNodes {
        nodeIds = List.copyOf(nodeIds);
    }

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterImage next = image;
        Set<Integer> marked = new TreeSet<>();
        for (int nodeId : nodeIds) {
            if (image.departure(nodeId) != null || image.standing(nodeId).leaving()) {
                continue;
            }
            ClusterNode node = image.node(nodeId);
            if (node == null || node.isDead()) {
                return new Applied<>(image, node == null ? Nodes.unknown(nodeId, image) : dead(nodeId));
            }
            marked.add(nodeId);
            next = next.withStanding(nodeId, image.standing(nodeId).withLeaving(true));
        }
        if (marked.isEmpty()) {
            return new Applied<>(image, Outcome.DONE);
        }
        Outcome outcome = checkNoEarlierRemoval(image);
        if (outcome.isDone()) {
            outcome = checkEnoughRemain(marked, next);
        }
        return new Applied<>(outcome.isDone() ? next : image, outcome);
    }

    private static Outcome dead(int nodeId) {
        return new Outcome(
                Errors.BROKER_NOT_AVAILABLE,
                "Node " + nodeId + " is dead, so nothing can be copied from it. Start it first; or, if it will not"
                        + " return, run 'headrace node forget " + nodeId + "'");
    }

    private static Outcome checkNoEarlierRemoval(ClusterImage image) {
        Holdings holdings = Holdings.of(image);
        List<Integer> busy = image.nodes().stream()
                .map(ClusterNode::id)
                .filter(id -> image.standing(id).leaving() && holdings.replicas(id) > 0)
                .toList();
        if (busy.isEmpty()) {
            return Outcome.DONE;
        }
        return new Outcome(
                Errors.REASSIGNMENT_IN_PROGRESS,
                "An earlier removal is still moving data. Wait for it with 'headrace node remove "
                        + Nodes.arguments(busy) + "', or add --cancel to that to call it off");
    }

    private Outcome checkEnoughRemain(Set<Integer> marked, ClusterImage next) {
        if (next.nodes().stream().noneMatch(node -> next.isServing(node.id()))) {
            return new Outcome(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "Too few nodes would remain: none would be in service. Add or resume a node first");
        }
        List<String> cramped = new ArrayList<>();
        String example = null;
        for (Topic topic : next.topics()) {
            String shortage = shortage(topic, marked, next);
            if (shortage != null) {
                cramped.add(topic.name());
                example = example == null ? shortage : example;
            }
        }
        return example == null ? Outcome.DONE : tooFew(example, cramped);
    }

    /** Why one of the topic's partitions could not leave the marked nodes, or null if all could. */
    private @Nullable String shortage(Topic topic, Set<Integer> marked, ClusterImage next) {
        Pin pin = Pin.of(next.settingsOf(topic));
        Set<Integer> open = pin.nodesIn(next).stream()
                .map(ClusterNode::id)
                .filter(next::isServing)
                .collect(Collectors.toSet());
        for (PartitionState state : topic.partitions()) {
            int wanted = state.assignment().wantedReplicas();
            int needed = topic.elastic() && !state.assignment().manual() ? Math.min(wanted, elasticReplicas) : wanted;
            // A node that is down or drained keeps the replicas that it has, but gets no more.
            long possible = open.size()
                    + state.replicas().stream()
                            .filter(id ->
                                    !open.contains(id) && !next.standing(id).isBeingEmptied())
                            .count();
            if (possible < needed && !Collections.disjoint(state.replicas(), marked)) {
                return Text.quote(topic.name()) + " has " + needed + " replicas, and only " + possible
                        + (possible == 1 ? " node" : " nodes")
                        + (pin.racks().isEmpty() ? "" : " in its placement.racks") + " could hold them";
            }
        }
        return null;
    }

    private static Outcome tooFew(String example, List<String> topics) {
        return new Outcome(
                Errors.INVALID_REPLICATION_FACTOR,
                "Too few nodes would remain for the replicas of " + Nodes.some(topics) + ": " + example
                        + ". Add, start or resume a node first; or lower default.replication.factor, and reassign the"
                        + " topics that were created with a replication factor to fewer nodes");
    }
}
