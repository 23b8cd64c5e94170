package dev.headrace.replication;

import dev.headrace.protocol.PartitionId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of one of this node's replicas, for people.
 *
 * @param followers empty unless this node leads
 */
public record ReplicaReport(
        PartitionId partition,
        boolean leads,
        int leaderEpoch,
        Offsets offsets,
        @Nullable String damage,
        List<FollowerLag> followers) {

    /** On a follower the high watermark is the last that it was told. */
    public record Offsets(long start, long highWatermark, long end) {}

    /** How far a follower has stored, as its leader knows it; -1 while the two are not in touch. */
    public record FollowerLag(int nodeId, long storedOffset) {}
}
