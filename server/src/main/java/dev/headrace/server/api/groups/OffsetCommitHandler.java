package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.OffsetGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** OffsetCommit. The reply waits until the offsets are acknowledged in the offsets topic. */
final class OffsetCommitHandler implements Handler<OffsetCommitRequestData, OffsetCommitResponseData> {
    private final GroupCoordinator coordinator;

    OffsetCommitHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<OffsetCommitRequestData> api() {
        return Api.of(
                        ApiKeys.OFFSET_COMMIT,
                        OffsetCommitRequestData.class,
                        2,
                        10,
                        Permission.onGroup(AclOperation.READ))
                .guardedBy(OffsetGuards::commit);
    }

    @Override
    public CompletableFuture<OffsetCommitResponseData> handle(OffsetCommitRequestData request, Call call) {
        return coordinator.commitOffsets(request, call.version());
    }
}
