package dev.headrace.server.report;

import dev.headrace.cluster.balance.MoveReport;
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
        List<Partition> troubled,
        Balancing balancing,
        List<Task> awaitingOperator) {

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

    /**
     * The moves of replicas; {@link MoveReport} describes the parts.
     *
     * @param paused it stops only the moves that even the nodes out
     */
    public record Balancing(
            boolean paused,
            boolean measured,
            MoveReport.Work underWay,
            MoveReport.Work waiting,
            List<MoveReport.Progress> moving,
            List<MoveReport.Emptying> emptying) {}

    /**
     * Something that stays as it is until an operator acts.
     *
     * @param code for programs
     * @param command what to run, where one command is the remedy
     */
    public record Task(
            String code, String message, @Nullable String command) {}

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
