package dev.headrace.server.api.groups;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.OffsetGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** TxnOffsetCommit. The reply waits until the transaction is verified and the pending offsets are acknowledged. */
final class TxnOffsetCommitHandler implements Handler<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> {
    private final GroupCoordinator coordinator;
    private final Enroller enroller;

    TxnOffsetCommitHandler(GroupCoordinator coordinator, Enroller enroller) {
        this.coordinator = coordinator;
        this.enroller = enroller;
    }

    @Override
    public Api<TxnOffsetCommitRequestData> api() {
        return Api.of(
                        ApiKeys.TXN_OFFSET_COMMIT,
                        TxnOffsetCommitRequestData.class,
                        0,
                        6,
                        Permission.onGroup(AclOperation.READ))
                .guardedBy(OffsetGuards::commitInTransaction);
    }

    @Override
    public CompletableFuture<TxnOffsetCommitResponseData> handle(TxnOffsetCommitRequestData request, Call call) {
        return coordinator.commitInTransaction(request, call.version(), enroller);
    }
}
