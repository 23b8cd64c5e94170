package dev.headrace.server.steering;

import static java.util.Objects.requireNonNull;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.GroupAdmin;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.steering.GroupReplies.Moved;
import dev.headrace.server.steering.GroupReplies.Sought;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;

/** Moves a group, on its coordinator: finds the partitions, asks their leaders for the offsets, and moves all or none. */
final class Seeking {
    static final String ACTION = "group.seek";

    private final Here here;

    private final TimeLookup times;
    private final Executor worker;

    Seeking(Here here, Executor disk, Executor worker) {
        this.here = here;

        this.times = new TimeLookup(here, disk);
        this.worker = worker;
    }

    CompletableFuture<Sought> seek(String groupId, GroupRequests.Seek request, Rights rights, Auditor by) {
        return here.groups()
                .call(groupId, host -> Seek.topics(host, groupId, GroupRequests.named(request.topics())))
                .thenApplyAsync(topics -> topicsByPartition(topics, rights), worker)
                .thenCompose(topics -> offsets(request, topics.keySet())
                        .thenComposeAsync(offsets -> move(groupId, request, topics, offsets, by), worker));
    }

    private static Map<PartitionId, String> topicsByPartition(List<KnownTopic> topics, Rights rights) {
        var all = new LinkedHashMap<PartitionId, String>();
        for (KnownTopic topic : topics) {
            if (!rights.onTopic(AclOperation.DESCRIBE, topic.name())) {
                throw new Refusal(
                        Errors.TOPIC_AUTHORIZATION_FAILED,
                        "The group has a topic on which the caller lacks the right DESCRIBE, so nothing was moved. Name the topics to move.");
            }
            for (int index = 0; index < topic.partitionCount(); index++) {
                all.put(new PartitionId(topic.id(), index), topic.name());
            }
        }
        return all;
    }

    private CompletableFuture<Map<PartitionId, Long>> offsets(GroupRequests.Seek request, Set<PartitionId> ids) {
        return switch (request.to()) {
            case EARLIEST -> within(ids, LogBounds::startOffset);
            case LATEST -> within(ids, LogBounds::endOffset);
            case OFFSET -> within(ids, log -> log.clamp(requireNonNull(request.offset())));
            case TIME -> times.offsetsAt(requireNonNull(request.timeMs()), ids);
        };
    }

    private CompletableFuture<Map<PartitionId, Long>> within(Set<PartitionId> ids, ToLongFunction<LogBounds> choice) {
        return here.bounds().of(ids).thenApply(logs -> {
            var offsets = new HashMap<PartitionId, Long>();
            logs.forEach((id, log) -> offsets.put(id, choice.applyAsLong(log)));
            return offsets;
        });
    }

    private CompletableFuture<Sought> move(
            String groupId,
            GroupRequests.Seek request,
            Map<PartitionId, String> topics,
            Map<PartitionId, Long> offsets,
            Auditor by) {
        topics.forEach((id, topic) -> {
            if (!offsets.containsKey(id)) {
                throw new Refusal(
                        Errors.LEADER_NOT_AVAILABLE,
                        "No leader told the offsets of partition " + id.index() + " of " + Text.quote(topic)
                                + ", so nothing was moved. See 'headrace cluster status', and try again.");
            }
        });
        String scope =
                GroupAdmin.deed(ACTION, groupId, Set.copyOf(topics.values())).detail();
        var deed = new Deed(ACTION, groupId, "to=" + describe(request) + " " + scope);
        return here.groups()
                .call(groupId, host -> Seek.decide(host, groupId, offsets, by.isDryRun()))
                .thenCompose(before -> by.made(List.of(deed)).thenApply(recorded -> before))
                .thenApplyAsync(
                        before -> new Sought(
                                groupId,
                                before.existed(),
                                before.running(),
                                moves(topics, before, offsets),
                                by.isDryRun()),
                        worker);
    }

    private static List<Moved> moves(
            Map<PartitionId, String> topics, Seek.Before before, Map<PartitionId, Long> offsets) {
        return topics.entrySet().stream()
                .map(each -> new Moved(
                        each.getValue(),
                        each.getKey().index(),
                        before.committed().get(each.getKey()),
                        requireNonNull(offsets.get(each.getKey()))))
                .toList();
    }

    private static String describe(GroupRequests.Seek request) {
        return switch (request.to()) {
            case EARLIEST -> "earliest";
            case LATEST -> "latest";
            case OFFSET -> String.valueOf(request.offset());
            case TIME -> Instant.ofEpochMilli(requireNonNull(request.timeMs())).toString();
        };
    }
}
