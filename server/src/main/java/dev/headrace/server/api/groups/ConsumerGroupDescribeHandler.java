package dev.headrace.server.api.groups;

import dev.headrace.coordinator.consumer.ConsumerGroups;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** ConsumerGroupDescribe. For a group of another kind it says GROUP_ID_NOT_FOUND, and clients try DescribeGroups. */
final class ConsumerGroupDescribeHandler
        implements Handler<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> {
    private final ConsumerGroups groups;

    ConsumerGroupDescribeHandler(ConsumerGroups groups) {
        this.groups = groups;
    }

    @Override
    public Api<ConsumerGroupDescribeRequestData> api() {
        return Api.of(
                        ApiKeys.CONSUMER_GROUP_DESCRIBE,
                        ConsumerGroupDescribeRequestData.class,
                        0,
                        1,
                        Permission.onGroup(AclOperation.DESCRIBE))
                .guardedBy(GroupGuards::describeInFull);
    }

    @Override
    public CompletableFuture<ConsumerGroupDescribeResponseData> handle(
            ConsumerGroupDescribeRequestData request, Call call) {
        return PerGroup.ask(DescribeGroupsHandler.withFewRepeats(request.groupIds()), groups::describe)
                .thenApply(described -> {
                    for (DescribedGroup group : described) {
                        if (request.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()) {
                            group.setAuthorizedOperations(AuthorizedOperations.ALL_ON_GROUP);
                        }
                    }
                    return new ConsumerGroupDescribeResponseData().setGroups(described);
                });
    }
}
