package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Deals partitions to the nodes in turn, carrying on from topic to topic so that small ones spread out too. */
public final class RoundRobinPlacement implements Placement {
    @Override
    public List<List<Integer>> place(ClusterImage image, int placedSince, int partitionCount, int replicationFactor) {
        List<Integer> nodeIds = image.nodes().stream().map(ClusterNode::id).toList();
        if (replicationFactor > nodeIds.size()) {
            throw new Refusal(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "A replication factor of " + replicationFactor
                            + " needs as many nodes, and the cluster has " + nodeIds.size()
                            + ". Ask for fewer, or leave it out to use the default");
        }
        int start = image.partitionCount() + placedSince;
        List<List<Integer>> placed = new ArrayList<>(partitionCount);
        for (int partition = 0; partition < partitionCount; partition++) {
            List<Integer> replicas = new ArrayList<>(replicationFactor);
            for (int replica = 0; replica < replicationFactor; replica++) {
                replicas.add(nodeIds.get((start + partition + replica) % nodeIds.size()));
            }
            placed.add(List.copyOf(replicas));
        }
        return placed;
    }
}
