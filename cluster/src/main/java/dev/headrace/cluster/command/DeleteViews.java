package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Deletes views by id, even those of groups, which {@link DeleteTopics} refuses. Replies with an outcome for each. */
public record DeleteViews(List<Uuid> viewIds) implements Command<List<Outcome>> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        ClusterImage next = image;
        List<Outcome> outcomes = new ArrayList<>();
        for (Uuid id : viewIds) {
            if (next.views().find(id) != null) {
                next = next.withTopicDeleted(id);
            }
            outcomes.add(next.wasDeleted(id) ? Outcome.DONE : Outcome.unknownTopic(id));
        }
        return new Applied<>(next, outcomes);
    }
}
