package dev.headrace.cluster;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * This node's copy of the one ordered log of commands, and the image that they add up to. Any thread may call it,
 * nothing blocks, and its futures and callbacks may run on any thread.
 */
public interface MetadataLog {
    /** The size of the largest encoded command that the log takes. */
    int MAX_COMMAND_BYTES = 1000 << 10;

    /**
     * Who leads the group that keeps the log, as far as this node knows.
     *
     * @param leaderId a node id, or -1 if none is known
     * @param leading this node leads, and has applied everything from earlier terms
     */
    record Leadership(int leaderId, boolean leading, long term) {
        public static final int UNKNOWN = -1;
    }

    /** A command's place in the log, and the reply from applying it. */
    record Committed<R>(long index, R reply) {}

    /** As {@link Cluster#image}. */
    ClusterImage image();

    /** As {@link Cluster#subscribe}. */
    Cluster.Subscription subscribe(Cluster.Listener listener);

    /**
     * Commits a command, and completes once it has been applied here. It works only on the leader.
     *
     * <p>It fails with a {@link dev.headrace.protocol.Refusal}. After NOT_CONTROLLER or REQUEST_TIMED_OUT the outcome is
     * unknown and trying again may help; any other error is final.
     */
    <R> CompletableFuture<Committed<R>> append(Command<R> command);

    /** It is cheap: it is read several times a second. */
    Leadership leadership();

    /**
     * The ids of the nodes that vote, as far as this node knows; the others listen. While a vote is being given or taken,
     * its holder is among them. In a log without listeners, that is every node.
     */
    default Set<Integer> voters() {
        return image().nodes().stream().map(ClusterNode::id).collect(Collectors.toUnmodifiableSet());
    }

    /** Runs the task whenever {@link #leadership} may have changed. The task does not block. */
    void onLeadershipChange(Runnable task);

    /** Every command up to this index is in the image, and every listener has seen it. */
    long appliedIndex();

    /** Completes once {@link #appliedIndex} has reached the index. A caller that gives up cancels the future. */
    CompletableFuture<Void> whenApplied(long index);
}
