package dev.headrace.cluster.balance;

import java.util.List;

/**
 * Why some partitions cannot have the moves that they need.
 *
 * @param nodeId the node that they should leave, or {@link #NO_NODE} if they lack a replica
 * @param examples a few of the partitions, as {@code topic-index}
 */
public record Obstacle(Cause cause, int nodeId, int partitions, List<String> examples) {
    public static final int NO_NODE = -1;

    /** Nodes send these to each other by name. */
    public enum Cause {
        NO_LEADER("there is no leader to copy from; start a node that holds a replica"),
        TOO_FEW_NODES("every node in service already has a replica; add, start or resume a node"),
        PINNED("no other node in service is in the topic's placement.racks; add one, or change that setting"),
        NO_ROOM("no node has the disk space; add a node, free space, or lower balance.disk.headroom.percent"),
        TARGET_DOWN("a node that is to get a replica is down; start it, or cancel the reassignment");

        private final String explanation;

        Cause(String explanation) {
            this.explanation = explanation;
        }
    }

    public Obstacle {
        examples = List.copyOf(examples);
    }

    /** A sentence with the cause and the remedy. */
    public String message() {
        return (partitions == 1 ? "1 partition" : partitions + " partitions")
                + " (" + String.join(", ", examples) + (partitions > examples.size() ? ", ..." : "") + ") cannot "
                + (nodeId == NO_NODE ? "get a new replica" : "leave node " + nodeId)
                + ": " + cause.explanation + ".";
    }
}
