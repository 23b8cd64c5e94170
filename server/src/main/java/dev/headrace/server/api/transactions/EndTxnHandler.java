package dev.headrace.server.api.transactions;

import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** EndTxn. From version 5 the producer gets a new epoch for its next transaction (KIP-890). */
record EndTxnHandler(TransactionCoordinator coordinator) implements Handler<EndTxnRequestData, EndTxnResponseData> {
    @Override
    public Api<EndTxnRequestData> api() {
        return Api.of(ApiKeys.END_TXN, EndTxnRequestData.class, 0, 5, Permission.onTransactionalId(AclOperation.WRITE))
                .on(EndTxnRequestData::transactionalId);
    }

    @Override
    public CompletableFuture<EndTxnResponseData> handle(EndTxnRequestData request, Call call) {
        var caller = new Producer(request.producerId(), request.producerEpoch());
        return coordinator
                .end(request.transactionalId(), caller, request.committed(), call.version() >= 5, call.connectionId())
                .thenApply(grant -> new EndTxnResponseData()
                        .setErrorCode(ErrorCodes.of(grant.error(), call.version() >= 2))
                        .setProducerId(grant.producer().id())
                        .setProducerEpoch(grant.producer().epoch()));
    }
}
