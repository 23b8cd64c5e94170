package dev.headrace.server.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The health of a cluster. Without a quorum, leaders and in-sync sets are the last that were committed.
 *
 * @param troubled at most {@link #MAX_LISTED} partitions, the worst first
 */
public record ClusterStatus(
        String name,
        String id,
        int answeredBy,
        boolean quorum,
        @Nullable Integer controller,
        List<NodeList.Entry> nodes,
        Tolerance failuresTolerated,
        PartitionCounts partitions,
        List<Partition> troubled) {

    public static final int MAX_LISTED = 1000;

    /**
     * How many more nodes can fail, whichever they are.
     *
     * @param metadata and leave a quorum
     * @param writes and leave every partition taking acks=all, which needs a quorum too
     * @param records and leave a copy of every acknowledged record
     * @param weakestTopic one that has the fewest in-sync replicas to spare
     */
    public record Tolerance(
            int metadata, int writes, int records, @Nullable String weakestTopic) {}

    /** A partition counts under each heading that is true of it. */
    public record PartitionCounts(int total, int leaderless, int belowMinimum, int underReplicated) {}

    /**
     * A partition. Nodes that do not answer are left out of {@code leader} and {@code inSync}.
     *
     * @param problem the worst of leaderless, below-minimum and under-replicated; null if it has none
     * @param waitingFor the nodes that are down and whose logs it needs, some or all, before it can have a leader
     */
    public record Partition(
            String topic,
            int partition,
            @Nullable String problem,
            @Nullable Integer leader,
            List<Integer> replicas,
            List<Integer> inSync,
            int minInSync,
            List<Integer> waitingFor) {}
}
