package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Deletes topics and views by id, so a repeat cannot hit a later one of the same name. A source may go together with its
 * views, in any order. Replies with an outcome for each.
 */
public record DeleteTopics(List<Uuid> topicIds) implements Command<List<Outcome>> {
    private static final int MAX_VIEWS_NAMED = 5;

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        ClusterImage next = image;
        for (Uuid id : topicIds) {
            View view = next.views().find(id);
            if (view != null && view.groupId() == null) {
                next = next.withTopicDeleted(id);
            }
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (Uuid id : topicIds) {
            Outcome outcome = check(id, next);
            if (outcome.isDone()) {
                next = next.withTopicDeleted(id);
            }
            outcomes.add(outcome);
        }
        return new Applied<>(next, outcomes);
    }

    private static Outcome check(Uuid id, ClusterImage image) {
        View view = image.views().find(id);
        if (view != null) {
            return new Outcome(
                    Errors.POLICY_VIOLATION,
                    view.name() + " is the view of group " + Text.quote(view.groupId())
                            + " and lasts as long as it; delete the group");
        }
        Topic topic = image.topic(id);
        if (topic == null) {
            return image.wasDeleted(id) ? Outcome.DONE : Outcome.unknownTopic(id);
        }
        if (topic.internal()) {
            return new Outcome(Errors.INVALID_REQUEST, topic.name() + " is an internal topic and cannot be deleted");
        }
        Collection<View> views = image.views().of(id);
        return views.isEmpty() ? Outcome.DONE : hasViews(topic, views);
    }

    private static Outcome hasViews(Topic source, Collection<View> views) {
        String named = views.stream()
                .limit(MAX_VIEWS_NAMED)
                .map(view -> view.groupId() == null ? view.name() : "that of group " + Text.quote(view.groupId()))
                .collect(Collectors.joining(", "));
        return new Outcome(
                Errors.POLICY_VIOLATION,
                "Topic " + Text.quote(source.name()) + " has views: " + named
                        + (views.size() > MAX_VIEWS_NAMED ? " and " + (views.size() - MAX_VIEWS_NAMED) + " more" : "")
                        + ". Delete them first"
                        + (views.stream().anyMatch(view -> view.groupId() != null)
                                ? "; a group's view goes when the group is deleted"
                                : ""));
    }
}
