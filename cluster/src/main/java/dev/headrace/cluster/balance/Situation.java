package dev.headrace.cluster.balance;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.Map;
import java.util.Set;

/**
 * All that a plan depends on.
 *
 * @param loads by node id; a node that has reported none gets no new replicas
 * @param lost the nodes that have been down for so long that moves to them are given up
 */
public record Situation(ClusterImage image, Map<Integer, NodeLoad> loads, Set<Integer> lost) {
    public NodeLoad loadOf(int nodeId) {
        return loads.getOrDefault(nodeId, NodeLoad.UNKNOWN);
    }

    /** What a new replica has to copy: the size of the largest one. */
    public long sizeOf(PartitionId partition, PartitionState state) {
        long sizeBytes = 0;
        for (int nodeId : state.replicas()) {
            sizeBytes = Math.max(sizeBytes, loadOf(nodeId).bytesOf(partition));
        }
        return sizeBytes;
    }
}
