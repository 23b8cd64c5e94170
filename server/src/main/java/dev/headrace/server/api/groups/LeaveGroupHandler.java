package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** LeaveGroup: one member before version 3, and any number from then on. */
final class LeaveGroupHandler implements Handler<LeaveGroupRequestData, LeaveGroupResponseData> {
    private final GroupCoordinator coordinator;

    LeaveGroupHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Api<LeaveGroupRequestData> api() {
        return Api.of(ApiKeys.LEAVE_GROUP, LeaveGroupRequestData.class, 0, 5, Permission.onGroup(AclOperation.READ))
                .on(LeaveGroupRequestData::groupId);
    }

    @Override
    public CompletableFuture<LeaveGroupResponseData> handle(LeaveGroupRequestData request, Call call) {

        if (call.version() >= 3) {
            return coordinator.leave(request.groupId(), request.members());
        }
        return coordinator
                .leave(request.groupId(), List.of(new MemberIdentity().setMemberId(request.memberId())))
                .thenApply(reply -> new LeaveGroupResponseData()
                        .setErrorCode(
                                reply.members().isEmpty()
                                        ? reply.errorCode()
                                        : reply.members().get(0).errorCode()));
    }
}
