package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.OffsetGuards;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/** OffsetFetch: one group before version 8, and any number from then on. */
final class OffsetFetchHandler implements Handler<OffsetFetchRequestData, OffsetFetchResponseData> {
    /** Kafka answers each mention of a partition, and so does this. But four bytes can ask for kilobytes of metadata. */
    static final int MAX_REPEATED_PARTITIONS = 1_000;

    private final GroupCoordinator coordinator;

    OffsetFetchHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<OffsetFetchRequestData> api() {
        return Api.of(
                        ApiKeys.OFFSET_FETCH,
                        OffsetFetchRequestData.class,
                        1,
                        10,
                        Permission.onGroup(AclOperation.DESCRIBE))
                .guardedBy(OffsetGuards::fetch);
    }

    @Override
    public CompletableFuture<OffsetFetchResponseData> handle(OffsetFetchRequestData request, Call call) {

        List<OffsetFetchRequestGroup> groups = call.version() >= 8 ? request.groups() : List.of(onlyGroup(request));
        boolean refused = repeatsTooMuch(groups);
        return PerGroup.ask(
                        groups,
                        group -> refused
                                ? CompletableFuture.completedFuture(
                                        OffsetFetchResponse.groupError(group, Errors.INVALID_REQUEST, call.version()))
                                : coordinator.fetchOffsets(group, request.requireStable(), call.version()))
                .thenApply(replies -> new OffsetFetchResponse.Builder(replies)
                        .build(call.version())
                        .data());
    }

    /** Without repeats, a reply holds no more than the request and the stored offsets together. */
    private static boolean repeatsTooMuch(List<OffsetFetchRequestGroup> groups) {
        Set<String> groupIds = new HashSet<>();
        int repeats = 0;
        for (OffsetFetchRequestGroup group : groups) {
            if (!groupIds.add(group.groupId())) {
                return true;
            }
            repeats += group.topics() == null ? 0 : repeatedPartitions(group.topics());
        }
        return repeats > MAX_REPEATED_PARTITIONS;
    }

    private static int repeatedPartitions(List<OffsetFetchRequestTopics> topics) {
        record Mention(String name, Uuid id, int index) {}
        Set<Mention> seen = new HashSet<>();
        int repeats = 0;
        for (OffsetFetchRequestTopics topic : topics) {
            for (int index : topic.partitionIndexes()) {
                repeats += seen.add(new Mention(topic.name(), topic.topicId(), index)) ? 0 : 1;
            }
        }
        return repeats;
    }

    private static OffsetFetchRequestGroup onlyGroup(OffsetFetchRequestData request) {
        var group = new OffsetFetchRequestGroup().setGroupId(request.groupId());
        if (request.topics() == null) {
            return group.setTopics(null);
        }
        return group.setTopics(request.topics().stream()
                .map(topic -> new OffsetFetchRequestTopics()
                        .setName(topic.name())
                        .setPartitionIndexes(topic.partitionIndexes()))
                .toList());
    }
}
