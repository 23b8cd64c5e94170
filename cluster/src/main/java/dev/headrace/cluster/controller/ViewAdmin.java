package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.CreateViews;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.DeleteViews;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Creates and deletes views. Any thread may call it; nothing blocks, and refusals come back as outcomes. */
public final class ViewAdmin {
    public static final String CREATE = "view.create";
    public static final String DELETE = "view.delete";

    /** It bounds the compiling that one request can ask for. */
    static final int MAX_VIEWS_PER_REQUEST = 1_000;

    /** So many views with the largest filters, and their audit entries, fit in one Raft entry. */
    private static final int VIEWS_PER_COMMAND = 20;

    /**
     * What became of a request, with the view if it was, or in a dry run would be, created.
     *
     * @param plannedOn has the view's source, which a later image may not
     */
    public record Creation(
            String name, Outcome outcome, @Nullable View view, ClusterImage plannedOn) {}

    private final ViewPlanner planner;
    private final Executor worker;

    /** @param expressionCheck throws a {@link Refusal} for a bad expression. It may block, and is run on the worker */
    public ViewAdmin(Supplier<Uuid> freshIds, Consumer<String> expressionCheck, Executor worker) {
        this.planner = new ViewPlanner(freshIds, expressionCheck);
        this.worker = worker;
    }

    public static boolean asksForView(TopicRequest request) {
        return request.settings().stream()
                .anyMatch(edit -> ViewSettings.DEFINING.stream()
                        .anyMatch(setting -> setting.name().equals(edit.name())));
    }

    /** Gives a result for each request, in order. */
    public CompletableFuture<List<Creation>> create(List<TopicRequest> requests, Auditor by) {
        if (requests.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return CompletableFuture.completedFuture(requests).thenComposeAsync(all -> planAndCommit(all, by), worker);
    }

    private CompletableFuture<List<Creation>> planAndCommit(List<TopicRequest> requests, Auditor by) {
        ClusterImage image = by.image();
        List<Creation> plans = new ArrayList<>();
        List<View> views = new ArrayList<>();
        List<Deed> deeds = new ArrayList<>();
        for (TopicRequest request : requests) {
            var deed =
                    new Deed(CREATE, request.name(), SettingEdit.describe(request.settings(), ViewSettings.CATALOGUE));
            try {
                if (requests.size() > MAX_VIEWS_PER_REQUEST) {
                    throw new Refusal(
                            Errors.POLICY_VIOLATION,
                            "One request can create at most " + MAX_VIEWS_PER_REQUEST + " views; split it up");
                }
                View view = planner.plan(request, image);
                plans.add(new Creation(request.name(), Outcome.DONE, view, image));
                views.add(view);
                deeds.add(deed);
            } catch (Refusal refusal) {
                plans.add(new Creation(request.name(), Outcome.of(by.refused(deed, refusal)), null, image));
            }
        }
        return commit(views, deeds, by).thenApply(outcomes -> {
            var committed = outcomes.iterator();
            List<Creation> results = new ArrayList<>();
            for (Creation plan : plans) {
                Outcome outcome = plan.view() == null ? plan.outcome() : committed.next();
                results.add(outcome.isDone() ? plan : new Creation(plan.name(), outcome, null, image));
            }
            return results;
        });
    }

    /** Deletes a view that somebody created. */
    public static CompletableFuture<Outcome> delete(View view, Auditor by) {
        return by.submit(
                        List.of(new Deed(DELETE, view.name(), "id=" + view.id())), new DeleteTopics(List.of(view.id())))
                .thenApply(outcomes -> outcomes.get(0));
    }

    /** The view that a claimed group's tags stand for, or a {@link Refusal} if the topic cannot have one. */
    public static View planForGroup(String groupId, Uuid viewId, String topic, Set<String> tags, ClusterImage image) {
        Topic source = ViewPlanner.source(topic, image);
        var filter = new ViewFilter.Tags(image.settingsOf(source).get(TopicSettings.VIEW_TAG_HEADER), tags);
        return new View(viewId, View.nameOfGroupView(viewId), source.id(), filter, groupId);
    }

    public static CompletableFuture<List<Outcome>> createForGroup(List<View> views, Auditor by) {
        return commit(views, routine(CREATE, views), by);
    }

    /** For views that their groups have no more use for. */
    public static CompletableFuture<List<Outcome>> deleteForGroup(List<View> views, Auditor by) {
        return TopicAdmin.submitInParts(
                views.stream().map(View::id).toList(), routine(DELETE, views), VIEWS_PER_COMMAND, DeleteViews::new, by);
    }

    /** Groups come and go with their applications, which must not push other changes out of the audit log. */
    private static List<Deed> routine(String action, List<View> views) {
        return views.stream()
                .map(view -> new Deed(action, view.name(), "for group " + Text.quote(view.groupId()), true))
                .toList();
    }

    private static CompletableFuture<List<Outcome>> commit(List<View> views, List<Deed> deeds, Auditor by) {
        int maxPartitions = by.image().settings().get(ClusterSettings.MAX_PARTITIONS);
        return TopicAdmin.submitInParts(
                views, deeds, VIEWS_PER_COMMAND, part -> new CreateViews(part, maxPartitions), by);
    }

    /** For whatever would write to the view, or change its partitions or settings. */
    public static Refusal readOnly(View view, ClusterImage image) {
        return new Refusal(
                Errors.POLICY_VIOLATION,
                Text.quote(view.name()) + " is a view, which cannot be written to or changed; use its source, "
                        + Text.quote(image.sourceOf(view).name()));
    }

    /** The topic, or a {@link Refusal} if it cannot have views. */
    public static Topic source(String name, ClusterImage image) {
        return ViewPlanner.source(name, image);
    }
}
