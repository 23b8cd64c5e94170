package dev.headrace.cluster.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.GroupControls.Pause;
import dev.headrace.cluster.GroupControls.Policy;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterGroup;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.Tags;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Changes groups' policies and pauses. The futures fail with a {@link Refusal}. Any thread may call it. */
public final class GroupAdmin {
    public static final String DELETE = "group.delete";
    public static final String PAUSE = "group.pause";
    public static final String RESUME = "group.resume";
    public static final String POLICY = "group.policy";

    public static final int MAX_ID_BYTES = 1024;

    /** In one policy, and in one group's pause. */
    public static final int MAX_TOPICS = 1000;

    /** What was changed or, in a dry run, would be. */
    public record Change(GroupControls before, GroupControls after) {}

    private GroupAdmin() {}

    /** With no topics, it is about the whole group. */
    public static Deed deed(String action, String groupId, Set<String> topics) {
        return new Deed(action, groupId, topics.isEmpty() ? "" : "topics=" + String.join(",", new TreeSet<>(topics)));
    }

    /** Pauses these topics too or, given none, the whole group. */
    public static CompletableFuture<Change> pause(String groupId, Set<String> topics, Auditor by) {
        return change(groupId, deed(PAUSE, groupId, topics), by, (group, image) -> {
            topics.forEach(topic -> TopicAdmin.existingOrView(image, topic));
            if (topics.isEmpty() || group.pause().wholeGroup()) {
                return group.withPause(Pause.ALL);
            }
            var all = new TreeSet<>(group.pause().topics());
            all.addAll(topics);
            checkTopics(all);
            return group.withPause(new Pause(false, all));
        });
    }

    /** Resumes these topics or, given none, everything. */
    public static CompletableFuture<Change> resume(String groupId, Set<String> topics, Auditor by) {
        return change(groupId, deed(RESUME, groupId, topics), by, (group, image) -> {
            if (topics.isEmpty()) {
                return group.withPause(Pause.NONE);
            }
            if (group.pause().wholeGroup()) {
                throw new Refusal(
                        Errors.POLICY_VIOLATION,
                        "The whole of group " + Text.quote(groupId)
                                + " is paused, so one topic cannot be resumed. Resume the group, and pause the topics"
                                + " that are to stay paused");
            }
            var rest = new TreeSet<>(group.pause().topics());
            for (String topic : topics) {
                if (!rest.remove(topic)) {
                    // A misspelt name must not look like a resumed topic.
                    TopicAdmin.existingOrView(image, topic);
                }
            }
            return group.withPause(new Pause(false, rest));
        });
    }

    /** Changes the parts that are not null. The topics need not exist. */
    public static CompletableFuture<Change> setPolicy(
            String groupId,
            @Nullable Set<String> allowedTopics,
            @Nullable Set<String> allowedTags,
            @Nullable Integer minMembers,
            Auditor by) {
        String detail = (minMembers == null ? "" : "minMembers=" + minMembers)
                + described("allowedTopics", allowedTopics)
                + described("allowedTags", allowedTags);
        return change(groupId, new Deed(POLICY, groupId, detail.strip()), by, (group, image) -> {
            var policy = new Policy(
                    allowedTopics == null ? group.policy().allowedTopics() : allowedTopics,
                    allowedTags == null ? group.policy().allowedTags() : allowedTags,
                    minMembers == null ? group.policy().minMembers() : minMembers);
            checkTopics(policy.allowedTopics());
            if (!policy.allowedTags().isEmpty()) {
                Tags.check(policy.allowedTags());
            }
            if (policy.minMembers() < 1) {
                throw new Refusal(Errors.INVALID_REQUEST, "The least number of members must be 1 or more");
            }
            return group.withPolicy(policy);
        });
    }

    private static String described(String part, @Nullable Set<String> allowed) {
        return allowed == null
                ? ""
                : " " + part + "=" + (allowed.isEmpty() ? "*" : String.join(",", new TreeSet<>(allowed)));
    }

    /**
     * Ends the pauses of groups that have been deleted, which would baffle the next group of that name. Their policies and configs stay, as Kafka's configs do: an application that may delete its group must not shed them so. It
     * never fails; a pause that could not be ended is in the audit log.
     */
    public static CompletableFuture<Void> forgetDeleted(List<String> groupIds, Auditor by) {
        return CompletableFuture.allOf(groupIds.stream()
                .filter(by.image().groups()::isPaused)
                .map(groupId -> alter(
                        groupId,
                        new Deed(RESUME, groupId, "it was deleted"),
                        by,
                        (group, image) -> group.withPause(Pause.NONE)))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Throws a {@link Refusal} unless something can be set for a group with this id. */
    public static void checkId(String groupId) {
        if (groupId.isEmpty() || groupId.getBytes(UTF_8).length > MAX_ID_BYTES) {
            throw new Refusal(Errors.INVALID_REQUEST, "Name a group, by an id of 1 to " + MAX_ID_BYTES + " bytes");
        }
    }

    private static CompletableFuture<Change> change(
            String groupId, Deed deed, Auditor by, BiFunction<GroupControls, ClusterImage, GroupControls> edit) {
        var lastDecided = new AtomicReference<Change>();
        return alter(groupId, deed, by, (group, image) -> {
                    GroupControls after = edit.apply(group, image);
                    lastDecided.set(new Change(group, after));
                    return after;
                })
                .thenApply(outcome -> {
                    outcome.require();
                    return Objects.requireNonNull(lastDecided.get());
                });
    }

    static CompletableFuture<Outcome> alter(
            String groupId, Deed deed, Auditor by, BiFunction<GroupControls, ClusterImage, GroupControls> change) {
        return by.carryOut(deed, image -> {
            checkId(groupId);
            GroupControls before = image.groups().of(groupId);
            return new AlterGroup(before, change.apply(before, image));
        });
    }

    private static void checkTopics(Collection<String> topics) {
        if (topics.size() > MAX_TOPICS) {
            throw new Refusal(
                    Errors.INVALID_REQUEST, "A policy or a pause can name " + MAX_TOPICS + " topics. Name fewer");
        }
        topics.forEach(TopicNames::check);
    }
}
