package dev.headrace.server.api.admin;

import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.ProducerIds;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** InitProducerId for idempotent producers. As in Kafka, each call gets a new id, also one that brings an old id. */
final class InitProducerIdHandler implements Handler<InitProducerIdRequestData, InitProducerIdResponseData> {
    private static final Logger LOG = LoggerFactory.getLogger(InitProducerIdHandler.class);
    private static final Api<InitProducerIdRequestData> API = Api.of(
            ApiKeys.INIT_PRODUCER_ID,
            InitProducerIdRequestData.class,
            0,
            5,
            Permission.onCluster(AclOperation.IDEMPOTENT_WRITE));

    private static final short ABSENT = -1;

    private final ProducerIds producerIds;
    private final AtomicBoolean warned = new AtomicBoolean();

    InitProducerIdHandler(ProducerIds producerIds) {
        this.producerIds = producerIds;
    }

    @Override
    public Api<InitProducerIdRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<InitProducerIdResponseData> handle(InitProducerIdRequestData request, Call call) {
        String transactionalId = request.transactionalId();
        if ((request.producerId() == ABSENT) != (request.producerEpoch() == ABSENT) || "".equals(transactionalId)) {
            return CompletableFuture.completedFuture(failed(Errors.INVALID_REQUEST));
        }
        if (transactionalId != null) {
            // The reply has no room for a message, and this is the code that clients report at once and never retry.
            LOG.atLevel(warned.getAndSet(true) ? Level.DEBUG : Level.WARN)
                    .log(
                            "Refused the transactional id {} of client {}: transactions are not supported; remove transactional.id",
                            Text.quote(transactionalId),
                            Text.quote(call.clientId()));
            return CompletableFuture.completedFuture(failed(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
        }
        return producerIds
                .next()
                .thenApply(
                        id -> new InitProducerIdResponseData().setProducerId(id).setProducerEpoch((short) 0))
                .exceptionally(failure -> {
                    LOG.debug(
                            "No producer id could be reserved: {}",
                            Outcome.of(failure).message());
                    return failed(Errors.COORDINATOR_LOAD_IN_PROGRESS);
                });
    }

    private static InitProducerIdResponseData failed(Errors error) {
        return new InitProducerIdResponseData()
                .setErrorCode(error.code())
                .setProducerId(ABSENT)
                .setProducerEpoch(ABSENT);
    }
}
