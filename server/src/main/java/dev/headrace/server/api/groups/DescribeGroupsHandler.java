package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** DescribeGroups. */
final class DescribeGroupsHandler implements Handler<DescribeGroupsRequestData, DescribeGroupsResponseData> {
    /** Kafka describes a group as often as it is named. A description can be megabytes, so past this, each goes once. */
    private static final int MAX_REPEATS = 3;

    private final GroupCoordinator coordinator;

    DescribeGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<DescribeGroupsRequestData> api() {
        return Api.of(
                        ApiKeys.DESCRIBE_GROUPS,
                        DescribeGroupsRequestData.class,
                        0,
                        6,
                        Permission.onGroup(AclOperation.DESCRIBE))
                .guardedBy(GroupGuards::describe);
    }

    @Override
    public CompletableFuture<DescribeGroupsResponseData> handle(DescribeGroupsRequestData request, Call call) {
        return PerGroup.ask(withFewRepeats(request.groups()), groupId -> coordinator.describe(groupId, call.version()))
                .thenApply(groups -> {
                    for (DescribedGroup group : groups) {
                        if (request.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()) {
                            group.setAuthorizedOperations(AuthorizedOperations.ALL_ON_GROUP);
                        }
                    }
                    return new DescribeGroupsResponseData().setGroups(groups);
                });
    }

    static List<String> withFewRepeats(List<String> groupIds) {
        List<String> distinct = groupIds.stream().distinct().toList();
        return groupIds.size() - distinct.size() > MAX_REPEATS ? distinct : groupIds;
    }
}
