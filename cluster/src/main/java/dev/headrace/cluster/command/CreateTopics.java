package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Creates topics, each on its own merits. Replies with an outcome for each, in order. */
public record CreateTopics(List<NewTopic> topics, int maxPartitions) implements Command<List<Outcome>> {
    /** Whether a new topic can have this name, given those that exist. */
    public static Outcome checkNameIsFree(ClusterImage image, String name) {
        String taken = image.nameCollidingWith(name);
        if (taken == null) {
            return Outcome.DONE;
        }
        if (taken.equals(name)) {
            String kind = image.views().find(name) == null ? "Topic " : "View ";
            return new Outcome(Errors.TOPIC_ALREADY_EXISTS, kind + Text.quote(name) + " already exists.");
        }
        return new Outcome(
                Errors.INVALID_TOPIC_EXCEPTION,
                "Topic " + Text.quote(name) + " collides with the topic " + Text.quote(taken)
                        + ", because metric names do not tell '.' from '_'; choose another name");
    }

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        ClusterImage next = image;
        List<Outcome> outcomes = new ArrayList<>();
        for (NewTopic topic : topics) {
            // An id is used once, so a repeat neither fails nor brings back a topic that was deleted since.
            if (next.topic(topic.id()) != null || next.wasDeleted(topic.id())) {
                outcomes.add(Outcome.DONE);
                continue;
            }
            Outcome outcome = checkNameIsFree(next, topic.name());
            if (outcome.isDone()) {
                outcome = Partitions.admit(next, topic.replicas(), maxPartitions);
            }
            if (outcome.isDone()) {
                next = next.withTopic(topic.in(next));
            }
            outcomes.add(outcome);
        }
        return new Applied<>(next, outcomes);
    }
}
