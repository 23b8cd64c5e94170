package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** ListGroups. Each node lists the groups that it coordinates, and clients ask them all. */
final class ListGroupsHandler implements Handler<ListGroupsRequestData, ListGroupsResponseData> {
    private final GroupCoordinator coordinator;

    ListGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<ListGroupsRequestData> api() {
        return Api.of(ApiKeys.LIST_GROUPS, ListGroupsRequestData.class, 0, 5, Permission.onGroup(AclOperation.DESCRIBE))
                .guardedBy(GroupGuards::list);
    }

    @Override
    public CompletableFuture<ListGroupsResponseData> handle(ListGroupsRequestData request, Call call) {
        return coordinator.list(request);
    }
}
