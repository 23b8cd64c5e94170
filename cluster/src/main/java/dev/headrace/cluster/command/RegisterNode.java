package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import org.apache.kafka.common.protocol.Errors;

/**
 * A node has started. It may have lost appends that readers or followers saw, so it never resumes a leader epoch: each
 * partition that it leads, or that has been waiting for it to lead, gets a new one.
 *
 * @param node with the epoch after the one that it last had; a repeat is therefore {@link Outcome#STALE}
 */
public record RegisterNode(ClusterNode node) implements Command<Outcome> {
    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        ClusterNode known = image.node(node.id());
        if (known == null || !known.directoryId().equals(node.directoryId())) {
            return new Applied<>(
                    image,
                    new Outcome(
                            Errors.BROKER_ID_NOT_REGISTERED,
                            "The cluster has no node " + node.id() + " with the directory id " + node.directoryId()));
        }
        if (!node.formatLevels().includes(image.formatLevel())) {
            return new Applied<>(
                    image,
                    new Outcome(
                            Errors.UNSUPPORTED_VERSION,
                            "The cluster is at format level " + image.formatLevel()
                                    + "; run a release that supports it"));
        }
        if (node.epoch() != known.epoch() + 1) {
            return new Applied<>(image, Outcome.STALE);
        }
        return new Applied<>(Partitions.mapAll(image.withNode(node), this::resume), Outcome.DONE);
    }

    private PartitionState resume(PartitionState partition) {
        boolean waiting = partition.leader() == PartitionState.NO_LEADER
                && partition.inSync().contains(node.id());
        return (partition.leader() == node.id() || waiting) ? partition.ledBy(node.id()) : partition;
    }
}
