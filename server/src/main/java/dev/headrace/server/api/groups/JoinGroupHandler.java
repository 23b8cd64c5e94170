package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** JoinGroup. The reply waits at the group's barrier. */
final class JoinGroupHandler implements Handler<JoinGroupRequestData, JoinGroupResponseData> {
    private final GroupCoordinator coordinator;

    JoinGroupHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<JoinGroupRequestData> api() {
        return Api.of(ApiKeys.JOIN_GROUP, JoinGroupRequestData.class, 0, 9, Permission.onGroup(AclOperation.READ))
                .on(JoinGroupRequestData::groupId);
    }

    @Override
    public CompletableFuture<JoinGroupResponseData> handle(JoinGroupRequestData request, Call call) {
        Join join = Join.of(request, call.version(), GroupHandlers.clientOf(call));
        return coordinator.join(join).thenApply(reply -> {
            // "No protocol" is null from version 7, and empty before.
            if (reply.protocolName() == null || reply.protocolName().isEmpty()) {
                reply.setProtocolName(call.version() >= 7 ? null : "");
            }
            return reply;
        });
    }
}
