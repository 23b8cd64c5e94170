package dev.headrace.cluster.balance;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The moves under way, and those still to come. Sizes are as the nodes last reported them, about a second ago.
 *
 * @param measured it is the controller's; otherwise all sizes are 0, and nothing is known to wait or to be in the way
 * @param moving the first {@link #MAX_LISTED} of the moves under way, by topic and partition
 * @param underWay all the moves under way, with the bytes that they have yet to copy
 * @param waiting the moves that are planned and wait their turn; more may be planned once they are done
 * @param emptying the nodes whose replicas are all to move, in the order of their ids
 */
public record MoveReport(
        boolean measured,
        List<Progress> moving,
        Work underWay,
        Work waiting,
        List<Emptying> emptying,
        List<Obstacle> obstacles) {
    public static final int MAX_LISTED = 1000;

    /**
     * One partition's move. Each replica that it adds counts towards the bytes.
     *
     * @param from the replicas before the move
     * @param to the replicas after it
     */
    public record Progress(
            String topic,
            int partition,
            List<Integer> from,
            List<Integer> to,
            boolean manual,
            long copiedBytes,
            long totalBytes) {}

    /** A number of moves, and the bytes that they have yet to copy. */
    public record Work(int moves, long bytesLeft) {
        public static final Work NONE = new Work(0, 0);
    }

    /** The replicas that a node still has, and the bytes that must yet be copied before it has none. */
    public record Emptying(int nodeId, int replicasLeft, long bytesLeft) {}

    public MoveReport {
        moving = List.copyOf(moving);
        emptying = List.copyOf(emptying);
        obstacles = List.copyOf(obstacles);
    }

    /** Null unless the node is being emptied. */
    public @Nullable Emptying emptying(int nodeId) {
        return emptying.stream()
                .filter(node -> node.nodeId() == nodeId)
                .findAny()
                .orElse(null);
    }
}
