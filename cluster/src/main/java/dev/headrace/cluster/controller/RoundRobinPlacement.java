package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;

/**
 * Deals leaders to the nodes in turn, carrying on from topic to topic so that small ones spread out too. Each further
 * replica goes to a rack that has the fewest so far. A node that is not alive gets replicas only if there are too few
 * others; it then takes its turn as preferred leader too, so that leaders are spread once it is back.
 */
public final class RoundRobinPlacement implements Placement {
    @Override
    public List<List<Integer>> place(ClusterImage image, int placedSince, int partitionCount, int replicationFactor) {
        if (replicationFactor > image.nodes().size()) {
            throw new Refusal(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "A replication factor of " + replicationFactor
                            + " needs as many nodes, and the cluster has "
                            + image.nodes().size()
                            + ". Ask for fewer, or leave it out to use the default");
        }
        List<ClusterNode> alive =
                image.nodes().stream().filter(ClusterNode::isAlive).toList();
        List<ClusterNode> ring = alternatingRacks(alive.size() >= replicationFactor ? alive : image.nodes());
        int start = image.partitionCount() + placedSince;
        return IntStream.range(start, start + partitionCount)
                .mapToObj(turn -> replicasAt(turn, ring, replicationFactor))
                .toList();
    }

    /** The first node of each rack, then the second of each, and so on. */
    private static List<ClusterNode> alternatingRacks(Collection<ClusterNode> nodes) {
        List<ClusterNode> ring = new ArrayList<>();
        Map<Integer, Long> placeInRack = new HashMap<>();
        for (ClusterNode node : nodes) {
            placeInRack.put(node.id(), inSameRack(node, ring));
            ring.add(node);
        }
        ring.sort(Comparator.comparingLong(node -> placeInRack.getOrDefault(node.id(), 0L)));
        return ring;
    }

    private static List<Integer> replicasAt(int turn, List<ClusterNode> ring, int replicationFactor) {
        List<ClusterNode> others = new ArrayList<>(ring);
        Collections.rotate(others, -turn);
        List<ClusterNode> chosen = new ArrayList<>(List.of(others.remove(0)));
        // Each lap gives a leader other followers, so that a failed node's partitions go to all the rest.
        Collections.rotate(others, -(turn / ring.size()));
        Comparator<ClusterNode> bestFirst = Comparator.comparing((ClusterNode node) -> !node.isAlive())
                .thenComparingLong(node -> inSameRack(node, chosen));
        while (chosen.size() < replicationFactor) {
            ClusterNode next = Collections.min(others, bestFirst);
            others.remove(next);
            chosen.add(next);
        }
        return chosen.stream().map(ClusterNode::id).toList();
    }

    private static long inSameRack(ClusterNode node, List<ClusterNode> nodes) {
        String rack = node.rack();
        return rack == null
                ? 0
                : nodes.stream().filter(other -> rack.equals(other.rack())).count();
    }
}
