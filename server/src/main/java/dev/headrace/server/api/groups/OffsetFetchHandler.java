package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/** OffsetFetch: one group before version 8, and any number from then on. */
final class OffsetFetchHandler implements Handler<OffsetFetchRequestData, OffsetFetchResponseData> {
    private final GroupCoordinator coordinator;

    OffsetFetchHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<OffsetFetchRequestData> api() {
        return Api.of(
                ApiKeys.OFFSET_FETCH, OffsetFetchRequestData.class, 1, 10, Permission.onGroup(AclOperation.DESCRIBE));
    }

    @Override
    public CompletableFuture<OffsetFetchResponseData> handle(OffsetFetchRequestData request, Call call) {

        List<OffsetFetchRequestGroup> groups = call.version() >= 8 ? request.groups() : List.of(onlyGroup(request));
        return PerGroup.ask(groups, group -> coordinator.fetchOffsets(group, call.version()))
                .thenApply(replies -> new OffsetFetchResponse.Builder(replies)
                        .build(call.version())
                        .data());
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
