package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Replaces a topic's overrides, if they are still those that the change was decided on. */
public record AlterTopicSettings(Uuid topicId, Map<String, String> before, Map<String, String> after)
        implements Command<Outcome> {

    /** Coordinators rely on their state being synced, and on its never expiring. */
    private static final List<String> FIXED_WHEN_INTERNAL =
            List.of(TopicSettings.DURABILITY.name(), TopicSettings.CLEANUP_POLICY.name());

    private static final List<String> ALWAYS_ON_WHEN_INTERNAL =
            List.of(TopicSettings.ACCEPT_WRITES.name(), TopicSettings.ACCEPT_READS.name());

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Topic topic = image.topic(topicId);
        if (topic == null || !topic.overrides().equals(before)) {
            return new Applied<>(image, Outcome.STALE);
        }
        for (String name : FIXED_WHEN_INTERNAL) {
            if (topic.internal() && !Objects.equals(before.get(name), after.get(name))) {
                return new Applied<>(
                        image,
                        new Outcome(
                                Errors.INVALID_CONFIG,
                                topic.name() + " is an internal topic and must keep " + name + "=" + before.get(name)));
            }
        }
        for (String name : ALWAYS_ON_WHEN_INTERNAL) {
            if (topic.internal() && "false".equals(after.get(name))) {
                return new Applied<>(
                        image,
                        new Outcome(
                                Errors.INVALID_CONFIG,
                                topic.name() + " is an internal topic and must keep " + name + "=true"));
            }
        }
        if (before.equals(after)) {
            return new Applied<>(image, Outcome.DONE);
        }
        return new Applied<>(
                image.withTopic(Partitions.withCurrentSettings(image, topic.withOverrides(after))), Outcome.DONE);
    }
}
