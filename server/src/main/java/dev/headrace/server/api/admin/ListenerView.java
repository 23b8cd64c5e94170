package dev.headrace.server.api.admin;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.PartitionState;
import java.util.List;
import java.util.function.BiConsumer;

/** The cluster as the clients of one listener see it. To them, a node that is dead or lacks that listener is offline. */
record ListenerView(ClusterImage image, String listener) {
    void forEachReachable(BiConsumer<ClusterNode, Endpoint> action) {
        forEachListening((node, endpoint) -> {
            if (!node.isDead()) {
                action.accept(node, endpoint);
            }
        });
    }

    /** The dead ones too. */
    void forEachListening(BiConsumer<ClusterNode, Endpoint> action) {
        for (ClusterNode node : image.nodes()) {
            Endpoint endpoint = node.clientEndpoint(listener);
            if (endpoint != null) {
                action.accept(node, endpoint);
            }
        }
    }

    /** Any node takes administrative requests, so a client may as well stay with this one, unless it is going away. */
    int controllerFor(int localNodeId) {
        if (image.isAlive(localNodeId)) {
            return localNodeId;
        }
        return image.nodes().stream()
                .map(ClusterNode::id)
                .filter(nodeId -> image.isAlive(nodeId) && reaches(nodeId))
                .findFirst()
                .orElse(localNodeId);
    }

    int leaderOf(PartitionState partition) {
        return reaches(partition.leader()) ? partition.leader() : PartitionState.NO_LEADER;
    }

    List<Integer> offlineReplicasOf(PartitionState partition) {
        return partition.replicas().stream().filter(nodeId -> !reaches(nodeId)).toList();
    }

    private boolean reaches(int nodeId) {
        ClusterNode node = image.node(nodeId);
        return node != null && !node.isDead() && node.clientEndpoint(listener) != null;
    }
}
