package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** DeleteGroups. A group goes with its offsets, and only when it has no members. */
final class DeleteGroupsHandler implements Handler<DeleteGroupsRequestData, DeleteGroupsResponseData> {
    private final GroupCoordinator coordinator;

    DeleteGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<DeleteGroupsRequestData> api() {
        return Api.of(
                ApiKeys.DELETE_GROUPS, DeleteGroupsRequestData.class, 0, 3, Permission.onGroup(AclOperation.DELETE));
    }

    @Override
    public CompletableFuture<DeleteGroupsResponseData> handle(DeleteGroupsRequestData request, Call call) {

        return PerGroup.ask(request.groupsNames().stream().distinct().toList(), coordinator::delete)
                .thenApply(results -> {
                    var reply = new DeleteGroupsResponseData();
                    reply.results().addAll(results);
                    return reply;
                });
    }
}
