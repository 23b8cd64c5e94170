package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** OffsetDelete (KIP-496). */
final class OffsetDeleteHandler implements Handler<OffsetDeleteRequestData, OffsetDeleteResponseData> {
    private final GroupCoordinator coordinator;

    OffsetDeleteHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<OffsetDeleteRequestData> api() {
        return Api.of(
                ApiKeys.OFFSET_DELETE, OffsetDeleteRequestData.class, 0, 0, Permission.onGroup(AclOperation.DELETE));
    }

    @Override
    public CompletableFuture<OffsetDeleteResponseData> handle(OffsetDeleteRequestData request, Call call) {
        return coordinator.deleteOffsets(request);
    }
}
