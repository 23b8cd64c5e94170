package dev.headrace.cluster;

/** A node as it was when something was decided. The decision lapses when the node's epoch rises. */
public record NodeEpoch(int nodeId, long epoch) {
    public static NodeEpoch of(ClusterNode node) {
        return new NodeEpoch(node.id(), node.epoch());
    }

    /** Whether the node is alive, and has been ever since. */
    public boolean isAliveIn(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        return node != null && node.epoch() == epoch && node.isAlive();
    }
}
