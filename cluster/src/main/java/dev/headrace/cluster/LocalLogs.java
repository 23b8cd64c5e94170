package dev.headrace.cluster;

import dev.headrace.protocol.PartitionId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** This node's replicas, as the controller needs to know them. Any thread may call it. */
public interface LocalLogs {
    /**
     * Where the logs end. A partition is left out until this node has acted on the given leader epoch, since an earlier
     * leader could still add to it.
     */
    CompletableFuture<Map<PartitionId, LogEnd>> ends(Map<PartitionId, Integer> leaderEpochs);

    /** The sizes of the logs and the space on their disk, without waiting for it. */
    default NodeLoad load() {
        return NodeLoad.UNKNOWN;
    }
}
