package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.List;

/**
 * A node's replicas are corrupt. Each ceases to be leader, candidate or last member, unless it is the partition's only
 * copy, which nothing could refill.
 */
public record ReportDamage(int nodeId, long incarnation, List<PartitionId> partitions) implements Command<Outcome> {
    /** So many fit in one command. */
    public static final int MAX_PARTITIONS = 10_000;

    public ReportDamage {
        partitions = List.copyOf(partitions);
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode node = image.node(nodeId);
        if (node == null || node.incarnation() != incarnation) {
            return new Applied<>(image, Outcome.STALE);
        }
        var edits = new PartitionEdits(image);
        for (PartitionId id : partitions) {
            PartitionState state = edits.get(id);
            if (state != null && !state.isOnlyCopy(nodeId)) {
                edits.put(
                        id,
                        edits.draft(id).disqualify(nodeId).elect(image::isAlive).finish());
            }
        }
        return new Applied<>(edits.finish(), Outcome.DONE);
    }
}
