package dev.headrace.server.api.transactions;

import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.ProducerIds;
import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.coordinator.transaction.TransactionCoordinator.Grant;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * InitProducerId. With a transactional id it fences that id's earlier producers. Without one, as in Kafka, each call
 * gets a new producer id, also one that brings an old id.
 */
record InitProducerIdHandler(TransactionCoordinator coordinator, ProducerIds producerIds)
        implements Handler<InitProducerIdRequestData, InitProducerIdResponseData> {
    private static final Logger LOG = LoggerFactory.getLogger(InitProducerIdHandler.class);

    @Override
    public Api<InitProducerIdRequestData> api() {
        return Api.of(
                        ApiKeys.INIT_PRODUCER_ID,
                        InitProducerIdRequestData.class,
                        0,
                        5,
                        Permission.onTransactionalId(AclOperation.WRITE))
                .guardedBy(TransactionGuards::init);
    }

    @Override
    public CompletableFuture<InitProducerIdResponseData> handle(InitProducerIdRequestData request, Call call) {
        return grant(request)
                .thenApply(grant -> new InitProducerIdResponseData()
                        .setErrorCode(ErrorCodes.of(grant.error(), call.version() >= 4))
                        .setProducerId(grant.producer().id())
                        .setProducerEpoch(grant.producer().epoch()));
    }

    private CompletableFuture<Grant> grant(InitProducerIdRequestData request) {
        var caller = new Producer(request.producerId(), request.producerEpoch());
        if ((caller.id() == Producer.NONE.id()) != (caller.epoch() == Producer.NONE.epoch())) {
            return CompletableFuture.completedFuture(new Grant(Errors.INVALID_REQUEST, Producer.NONE));
        }
        String transactionalId = request.transactionalId();
        if (transactionalId != null) {
            return coordinator.init(
                    transactionalId, request.transactionTimeoutMs(), caller.equals(Producer.NONE) ? null : caller);
        }
        return producerIds
                .next()
                .thenApply(id -> new Grant(Errors.NONE, new Producer(id, (short) 0)))
                .exceptionally(failure -> {
                    LOG.debug(
                            "No producer id could be reserved: {}",
                            Outcome.of(failure).message());
                    return new Grant(Errors.COORDINATOR_LOAD_IN_PROGRESS, Producer.NONE);
                });
    }
}
