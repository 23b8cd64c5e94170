package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/**
 * Creates views, each on its own merits. Replies with an outcome for each, in order.
 *
 * @param maxPartitions of all views together. They store nothing, but each is in replies that list all topics
 */
public record CreateViews(List<View> views, int maxPartitions) implements Command<List<Outcome>> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps at most " + ViewTable.MAX_VIEWS + " views, within " + (ViewTable.MAX_BYTES >> 20)
                    + " MiB. Delete those that are no longer used");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        ClusterImage next = image;
        long shown = partitionsOfViews(image);
        List<Outcome> outcomes = new ArrayList<>();
        for (View view : views) {
            // An id is used once, so a repeat neither fails nor brings back a view that was deleted since.
            if (next.views().find(view.id()) != null || next.wasDeleted(view.id())) {
                outcomes.add(Outcome.DONE);
                continue;
            }
            Outcome outcome = check(view, next, shown);
            if (outcome.isDone()) {
                next = next.withView(view);
                shown += next.sourceOf(view).partitions().size();
            }
            outcomes.add(outcome);
        }
        return new Applied<>(next, outcomes);
    }

    private Outcome check(View view, ClusterImage image, long shown) {
        Outcome name = CreateTopics.checkNameIsFree(image, view.name());
        if (!name.isDone()) {
            return name;
        }
        Topic source = image.topic(view.sourceId());
        if (source == null) {
            return new Outcome(Errors.UNKNOWN_TOPIC_OR_PARTITION, "The view's source has been deleted");
        }
        if (source.internal()) {
            return new Outcome(Errors.INVALID_CONFIG, source.name() + " is an internal topic and cannot have views");
        }
        return image.withView(view).views().isOverfull()
                ? FULL
                : admit(shown, source.partitions().size(), maxPartitions);
    }

    static long partitionsOfViews(ClusterImage image) {
        return image.views().all().stream()
                .mapToLong(view -> image.sourceOf(view).partitions().size())
                .sum();
    }

    static Outcome admit(long shown, long added, int maxPartitions) {
        if (added == 0 || shown + added <= maxPartitions) {
            return Outcome.DONE;
        }
        return new Outcome(
                Errors.POLICY_VIOLATION,
                "The cluster's views have " + shown + " partitions, and " + added
                        + " more would exceed max.partitions (" + maxPartitions + "); delete views or raise it");
    }
}
