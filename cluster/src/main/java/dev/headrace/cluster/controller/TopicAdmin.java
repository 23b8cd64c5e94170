package dev.headrace.cluster.controller;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Creates, grows and deletes topics. Any thread may call it; nothing blocks, and refusals come back as outcomes. */
public final class TopicAdmin {
    public static final String CREATE = "topic.create";
    public static final String AUTO_CREATE = "topic.auto-create";
    public static final String GROW = "topic.add-partitions";
    public static final String DELETE = "topic.delete";

    /** So many topics with the longest names, every setting and their audit entries still fit in one Raft entry. */
    private static final int TOPICS_PER_COMMAND = 200;

    /** What became of a request, with the topic if it was, or in a dry run would be, created. */
    public record Creation(
            String name, Outcome outcome, @Nullable Topic topic) {}

    private final Cluster cluster;
    private final TopicPlanner planner;

    public TopicAdmin(Cluster cluster, Placement placement, Supplier<Uuid> freshIds) {
        this.cluster = cluster;
        this.planner = new TopicPlanner(placement, freshIds);
    }

    /** Gives a result for each request, in order. */
    public CompletableFuture<List<Creation>> create(List<TopicRequest> requests, Auditor by) {
        return create(CREATE, requests, by);
    }

    /** Creates topics with the defaults, because a client has asked after them. */
    public CompletableFuture<List<Creation>> createOnFirstUse(List<String> names, Auditor by) {
        return create(
                AUTO_CREATE, names.stream().map(TopicRequest::withDefaults).toList(), by);
    }

    private CompletableFuture<List<Creation>> create(String action, List<TopicRequest> requests, Auditor by) {
        ClusterImage image = cluster.image();
        long partitions = requests.stream()
                .mapToLong(request -> TopicPlanner.partitionsOf(request, image))
                .sum();
        List<Outcome> checks = new ArrayList<>();
        List<NewTopic> planned = new ArrayList<>();
        List<Deed> deeds = new ArrayList<>();
        Placement.Placer placer = planner.placerOn(image);
        for (TopicRequest request : requests) {
            var deed = new Deed(action, request.name(), describe(request, image));
            try {
                TopicPlanner.checkRequestSize(partitions);
                NewTopic topic = planner.planTopic(request, image, placer);
                planned.add(topic);
                deeds.add(deed);
                checks.add(Outcome.DONE);
            } catch (Refusal refusal) {
                checks.add(Outcome.of(by.refused(deed, refusal)));
            }
        }
        int maxPartitions = image.settings().get(ClusterSettings.MAX_PARTITIONS);
        CompletableFuture<List<Outcome>> committed =
                submitInParts(planned, deeds, TOPICS_PER_COMMAND, part -> new CreateTopics(part, maxPartitions), by);
        return committed.thenApply(outcomes -> {
            List<Creation> results = new ArrayList<>();
            int next = 0;
            for (int i = 0; i < requests.size(); i++) {
                Outcome outcome = checks.get(i).isDone() ? outcomes.get(next++) : checks.get(i);
                Topic topic = outcome.isDone() ? planned.get(next - 1).in(image) : null;
                results.add(new Creation(requests.get(i).name(), outcome, topic));
            }
            return results;
        });
    }

    /**
     * Raises a topic's number of partitions to the total.
     *
     * @param assigned the node ids for each new partition, or null to leave the choice to the cluster
     */
    public CompletableFuture<Outcome> grow(String name, int total, @Nullable List<List<Integer>> assigned, Auditor by) {
        return by.carryOut(
                new Deed(GROW, name, "partitions=" + total),
                image -> planner.planGrowth(existing(image, name), total, assigned, image));
    }

    /** Gives an outcome for each id, in order. */
    public CompletableFuture<List<Outcome>> delete(List<Uuid> topicIds, Auditor by) {
        ClusterImage image = cluster.image();
        List<Deed> deeds = topicIds.stream().map(id -> deletion(image, id)).toList();
        Outcome allowed = deletionAllowed();
        return allowed.isDone()
                ? submitInParts(topicIds, deeds, TOPICS_PER_COMMAND, DeleteTopics::new, by)
                : CompletableFuture.completedFuture(
                        deeds.stream().map(deed -> by.refused(deed, allowed)).toList());
    }

    public Outcome deletionAllowed() {
        return deletionAllowed(cluster.image());
    }

    public static Outcome deletionAllowed(ClusterImage image) {
        return image.settings().get(ClusterSettings.DELETE_TOPIC_ENABLE)
                ? Outcome.DONE
                : new Outcome(
                        Errors.TOPIC_DELETION_DISABLED, "Topics cannot be deleted while delete.topic.enable is false");
    }

    /** The topic that is to be changed, or a {@link Refusal} that says there is none, or that it is a view. */
    public static Topic existing(ClusterImage image, String name) {
        View view = image.views().find(name);
        if (view != null) {
            throw ViewAdmin.readOnly(view, image);
        }
        return existingOrView(image, name);
    }

    /** The topic or view, or a {@link Refusal} that says there is none. */
    public static Topic existingOrView(ClusterImage image, String name) {
        Topic topic = image.topicOrView(name);
        if (topic == null) {
            throw new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + Text.quote(name));
        }
        return topic;
    }

    private static String describe(TopicRequest request, ClusterImage image) {
        return "partitions=" + TopicPlanner.partitionsOf(request, image)
                + (request.replicationFactor() == TopicRequest.DEFAULT
                        ? ""
                        : ", replicas=" + request.replicationFactor())
                + (request.assignments().isEmpty() ? "" : ", placed by hand")
                + (request.settings().isEmpty()
                        ? ""
                        : ", " + SettingEdit.describe(request.settings(), TopicSettings.CATALOGUE));
    }

    private static Deed deletion(ClusterImage image, Uuid id) {
        Topic topic = image.topicOrView(id);
        return new Deed(
                image.views().find(id) == null ? DELETE : ViewAdmin.DELETE,
                topic == null ? "" : topic.name(),
                "id=" + id);
    }

    /** A dry run is one part, since each part would be tried without the ones before it. */
    static <T> CompletableFuture<List<Outcome>> submitInParts(
            List<T> items,
            List<Deed> deeds,
            int itemsPerCommand,
            Function<List<T>, Command<List<Outcome>>> command,
            Auditor by) {
        int partSize = by.isDryRun() ? items.size() : itemsPerCommand;
        CompletableFuture<List<Outcome>> all = CompletableFuture.completedFuture(new ArrayList<>());
        for (int from = 0; from < items.size(); from += partSize) {
            int to = Math.min(items.size(), from + partSize);
            CompletableFuture<List<Outcome>> submitted = by.submit(
                    List.copyOf(deeds.subList(from, to)), command.apply(List.copyOf(items.subList(from, to))));
            all = all.thenCombine(submitted, (earlier, outcomes) -> {
                earlier.addAll(outcomes);
                return earlier;
            });
        }
        return all;
    }
}
