package dev.headrace.cluster;

import dev.headrace.protocol.PartitionId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The replicas of any node, as an election needs to know them. Any thread may call it. */
public interface RemoteLogs {
    /** So many partitions can be asked about at once. */
    int MAX_PARTITIONS = 2000;

    /**
     * What {@link LocalLogs#ends} gives on that run of the node. It completes within seconds and never fails: a node
     * that cannot be reached, or has restarted, reports nothing.
     */
    CompletableFuture<Map<PartitionId, LogEnd>> ends(ClusterNode node, Map<PartitionId, Integer> leaderEpochs);
}
