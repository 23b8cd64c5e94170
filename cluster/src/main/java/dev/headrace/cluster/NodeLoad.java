package dev.headrace.cluster;

import dev.headrace.protocol.PartitionId;
import java.util.Map;

/**
 * What a node's disk holds and has left.
 *
 * @param totalBytes the size of the disk, or 0 if that is not known
 * @param replicaBytes the size of each replica; an empty one may be left out
 */
public record NodeLoad(long totalBytes, long usableBytes, Map<PartitionId, Long> replicaBytes) {
    public static final NodeLoad UNKNOWN = new NodeLoad(0, 0, Map.of());

    /** A node whose disk refuses records for want of space reports none. */
    public boolean isNearlyFull() {
        return totalBytes > 0 && usableBytes == 0;
    }

    public long bytesOf(PartitionId partition) {
        return replicaBytes.getOrDefault(partition, 0L);
    }
}
