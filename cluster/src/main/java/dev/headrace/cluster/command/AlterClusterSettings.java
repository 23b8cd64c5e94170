package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import java.util.Map;

/** Replaces the cluster-wide settings, if they are still those that the change was decided on. */
public record AlterClusterSettings(Map<String, String> before, Map<String, String> after) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (!image.settings().given().equals(before)) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (before.equals(after)) {
            return new Applied<>(image, Outcome.DONE);
        }
        ClusterImage next = image.withSettings(after);
        for (Topic topic : image.topics()) {
            next = next.withTopic(Partitions.withCurrentSettings(next, topic));
        }
        return new Applied<>(next, Outcome.DONE);
    }
}
