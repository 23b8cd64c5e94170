package dev.headrace.server.api.groups;

import dev.headrace.coordinator.consumer.ConsumerGroups;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** ConsumerGroupHeartbeat (KIP-848). A reply may wait a moment for the assignment that its request made necessary. */
final class ConsumerGroupHeartbeatHandler
        implements Handler<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> {
    private final ConsumerGroups groups;

    ConsumerGroupHeartbeatHandler(ConsumerGroups groups) {
        this.groups = groups;
    }

    @Override
    public Api<ConsumerGroupHeartbeatRequestData> api() {
        return Api.of(
                        ApiKeys.CONSUMER_GROUP_HEARTBEAT,
                        ConsumerGroupHeartbeatRequestData.class,
                        0,
                        1,
                        Permission.onGroup(AclOperation.READ))
                .guardedBy(GroupGuards::heartbeat);
    }

    @Override
    public CompletableFuture<ConsumerGroupHeartbeatResponseData> handle(
            ConsumerGroupHeartbeatRequestData request, Call call) {
        return groups.heartbeat(request, call.version(), GroupHandlers.clientOf(call));
    }
}
