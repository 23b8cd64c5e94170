package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Deletes topics by id, so a repeat cannot hit a later topic of the same name. Replies with an outcome for each. */
public record DeleteTopics(List<Uuid> topicIds) implements Command<List<Outcome>> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        ClusterImage next = image;
        List<Outcome> outcomes = new ArrayList<>();
        for (Uuid id : topicIds) {
            Topic topic = next.topic(id);
            if (topic == null) {
                outcomes.add(next.wasDeleted(id) ? Outcome.DONE : Outcome.unknownTopic(id));
            } else if (topic.internal()) {
                outcomes.add(new Outcome(
                        Errors.INVALID_REQUEST, topic.name() + " is an internal topic and cannot be deleted"));
            } else {
                next = next.withTopicDeleted(id);
                outcomes.add(Outcome.DONE);
            }
        }
        return new Applied<>(next, outcomes);
    }
}
