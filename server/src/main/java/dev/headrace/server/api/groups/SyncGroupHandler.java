package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** SyncGroup. A follower's reply waits for the leader's request. */
final class SyncGroupHandler implements Handler<SyncGroupRequestData, SyncGroupResponseData> {
    private final GroupCoordinator coordinator;

    SyncGroupHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<SyncGroupRequestData> api() {
        return Api.of(ApiKeys.SYNC_GROUP, SyncGroupRequestData.class, 0, 5, Permission.onGroup(AclOperation.READ))
                .on(SyncGroupRequestData::groupId);
    }

    @Override
    public CompletableFuture<SyncGroupResponseData> handle(SyncGroupRequestData request, Call call) {

        // From version 5 the client must say which protocol it believes it follows (KIP-559).
        if (call.version() >= 5 && (request.protocolType() == null || request.protocolName() == null)) {
            return CompletableFuture.completedFuture(
                    new SyncGroupResponseData().setErrorCode(Errors.INCONSISTENT_GROUP_PROTOCOL.code()));
        }
        return coordinator.sync(request);
    }
}
