package dev.headrace.cluster.controller;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Creates, grows and deletes topics. Any thread may call it; nothing blocks, and refusals come back as outcomes. */
public final class TopicAdmin {
    /** So many topics with the longest names and every setting still fit in one Raft entry. */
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
    public CompletableFuture<List<Creation>> create(List<TopicRequest> requests, boolean dryRun) {
        ClusterImage image = cluster.image();
        long partitions = requests.stream()
                .mapToLong(request -> TopicPlanner.partitionsOf(request, image))
                .sum();
        List<Outcome> checks = new ArrayList<>();
        List<NewTopic> planned = new ArrayList<>();
        int placed = 0;
        for (TopicRequest request : requests) {
            try {
                TopicPlanner.checkRequestSize(partitions);
                NewTopic topic = planner.planTopic(request, image, placed);
                placed += topic.replicas().size();
                planned.add(topic);
                checks.add(Outcome.DONE);
            } catch (Refusal refusal) {
                checks.add(Outcome.of(refusal));
            }
        }
        int maxPartitions = image.settings().get(ClusterSettings.MAX_PARTITIONS);
        CompletableFuture<List<Outcome>> committed = dryRun
                ? CompletableFuture.completedFuture(
                        new CreateTopics(planned, maxPartitions).applyTo(image).reply())
                : submitInParts(planned, part -> new CreateTopics(part, maxPartitions));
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
    public CompletableFuture<Outcome> grow(
            String name, int total, @Nullable List<List<Integer>> assigned, boolean dryRun) {
        return Decisions.carryOut(
                cluster, dryRun, image -> planner.planGrowth(existing(image, name), total, assigned, image));
    }

    /** Gives an outcome for each id, in order. */
    public CompletableFuture<List<Outcome>> delete(List<Uuid> topicIds) {
        Outcome allowed = deletionAllowed();
        return allowed.isDone()
                ? submitInParts(topicIds, DeleteTopics::new)
                : CompletableFuture.completedFuture(Collections.nCopies(topicIds.size(), allowed));
    }

    public Outcome deletionAllowed() {
        return cluster.image().settings().get(ClusterSettings.DELETE_TOPIC_ENABLE)
                ? Outcome.DONE
                : new Outcome(
                        Errors.TOPIC_DELETION_DISABLED, "Topics cannot be deleted while delete.topic.enable is false");
    }

    /** The topic, or a {@link Refusal} that says there is none. */
    public static Topic existing(ClusterImage image, String name) {
        Topic topic = image.topic(name);
        if (topic == null) {
            throw new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + Text.quote(name));
        }
        return topic;
    }

    private <T> CompletableFuture<List<Outcome>> submitInParts(
            List<T> items, Function<List<T>, Command<List<Outcome>>> command) {
        CompletableFuture<List<Outcome>> all = CompletableFuture.completedFuture(new ArrayList<>());
        for (int from = 0; from < items.size(); from += TOPICS_PER_COMMAND) {
            List<T> part = List.copyOf(items.subList(from, Math.min(items.size(), from + TOPICS_PER_COMMAND)));
            CompletableFuture<List<Outcome>> submitted = cluster.submit(command.apply(part))
                    .exceptionally(failure -> Collections.nCopies(part.size(), Outcome.of(failure)));
            all = all.thenCombine(submitted, (earlier, outcomes) -> {
                earlier.addAll(outcomes);
                return earlier;
            });
        }
        return all;
    }
}
