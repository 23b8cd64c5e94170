package dev.headrace.server.report;

import java.util.List;

/**
 * Whether a node can stop now and leave the quorum, and every partition of its own at its minimum.
 *
 * @param reason sentences for people
 * @param partitions the first {@link ClusterStatus#MAX_LISTED} of those that need the node, as they are now
 */
public record StopVerdict(
        int node,
        boolean canStop,
        String reason,
        boolean keepsQuorum,
        int partitionCount,
        List<ClusterStatus.Partition> partitions) {}
