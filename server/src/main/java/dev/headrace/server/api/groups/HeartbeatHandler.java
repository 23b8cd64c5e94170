package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** Heartbeat, which is also how a member hears of a rebalance. */
final class HeartbeatHandler implements Handler<HeartbeatRequestData, HeartbeatResponseData> {
    private final GroupCoordinator coordinator;

    HeartbeatHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<HeartbeatRequestData> api() {
        return Api.of(ApiKeys.HEARTBEAT, HeartbeatRequestData.class, 0, 4, Permission.onGroup(AclOperation.READ))
                .on(HeartbeatRequestData::groupId);
    }

    @Override
    public CompletableFuture<HeartbeatResponseData> handle(HeartbeatRequestData request, Call call) {
        return coordinator
                .heartbeat(request)
                .thenApply(error -> new HeartbeatResponseData().setErrorCode(error.code()));
    }
}
