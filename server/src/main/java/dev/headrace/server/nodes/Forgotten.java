package dev.headrace.server.nodes;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.LostNodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What forgetting nodes has changed, or would.
 *
 * @param alreadyGone those of the named nodes that had left before
 * @param partitions the first {@link #MAX_LISTED} of those that change, beginning with those that lose data
 */
public record Forgotten(
        String cluster,
        boolean dryRun,
        List<Node> nodes,
        List<Integer> alreadyGone,
        int partitionCount,
        int dataLossCount,
        List<Partition> partitions) {
    public static final int MAX_LISTED = 100_000;

    /**
     * A node that is forgotten.
     *
     * @param epoch what a later request gives to be sure that the node has not run since this one
     * @param voter it had a vote, which goes to another node or lapses
     */
    public record Node(
            int id,
            long epoch,
            String peerAddress,
            @Nullable String rack,
            boolean voter) {}

    /** A partition's replicas and leader. */
    public record Layout(
            List<Integer> replicas,
            List<Integer> inSync,
            int minInSync,
            @Nullable Integer leader) {
        static Layout of(PartitionState state) {
            return new Layout(
                    state.replicas(), state.inSync(), state.minInSync(), state.hasLeader() ? state.leader() : null);
        }
    }

    /** With {@code dataLoss}, the nodes held its last good copy. */
    public record Partition(String topic, int partition, boolean dataLoss, Layout before, Layout after) {}

    /** The images are those on either side of the one command. */
    static Forgotten between(
            ClusterImage before, ClusterImage after, List<Integer> nodeIds, Set<Integer> voters, boolean dryRun) {
        List<Node> nodes = new ArrayList<>();
        List<Integer> alreadyGone = new ArrayList<>();
        for (int id : nodeIds) {
            ClusterNode node = before.node(id);
            if (node == null) {
                alreadyGone.add(id);
            } else {
                nodes.add(new Node(
                        id, node.epoch(), node.addresses().peer().toString(), node.rack(), voters.contains(id)));
            }
        }
        List<Partition> partitions = changes(
                before, after, new LostNodes(nodes.stream().map(Node::id).collect(Collectors.toSet())));
        return new Forgotten(
                before.clusterName(),
                dryRun,
                nodes,
                alreadyGone,
                partitions.size(),
                (int) partitions.stream().filter(Partition::dataLoss).count(),
                partitions.stream()
                        .sorted(Comparator.comparing(partition -> !partition.dataLoss()))
                        .limit(MAX_LISTED)
                        .toList());
    }

    private static List<Partition> changes(ClusterImage before, ClusterImage after, LostNodes lost) {
        List<Partition> changes = new ArrayList<>();
        for (Topic topic : before.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState was = topic.partitions().get(index);
                PartitionState is = after.partition(topic.partitionId(index));
                if (is != null && !Collections.disjoint(was.replicas(), lost.nodeIds())) {
                    changes.add(new Partition(
                            topic.name(), index, lost.holdLastGoodCopy(was), Layout.of(was), Layout.of(is)));
                }
            }
        }
        return changes;
    }
}
