package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import org.apache.kafka.common.protocol.Errors;

/**
 * A node has started. It may have lost appends that readers or followers saw, so it never resumes a leader epoch: each
 * partition that it leads, or that has been waiting for it to lead, gets a new one.
 *
 * @param node with the epoch after the one that it last had
 * @param cleanStop its logs are whole, as the run that the cluster last knew of left them
 */
public record RegisterNode(ClusterNode node, boolean cleanStop) implements Command<Outcome> {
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
        if (known.incarnation() == node.epoch()
                && known.run().startedAtMs() == node.run().startedAtMs()) {
            return new Applied<>(image, Outcome.DONE);
        }
        if (node.epoch() != known.epoch() + 1) {
            return new Applied<>(image, Outcome.STALE);
        }
        // A node that has never registered has never held a record.
        boolean whole = cleanStop || known.incarnation() == 0;
        ClusterImage next = image.withNode(node)
                .withStanding(node.id(), image.standing(node.id()).back());
        return new Applied<>(
                Partitions.changeThoseOn(
                        node.id(),
                        next,
                        (topic, draft) -> draft.restart(node.id(), whole, topic.everPageCache())
                                .elect(next::isAlive)),
                Outcome.DONE);
    }
}
