package dev.headrace.server.api.transactions;

import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** ListTransactions. Each node lists the ids that it coordinates, and clients ask them all. */
record ListTransactionsHandler(TransactionCoordinator coordinator, Executor workers)
        implements Handler<ListTransactionsRequestData, ListTransactionsResponseData> {
    @Override
    public Api<ListTransactionsRequestData> api() {
        return Api.of(
                        ApiKeys.LIST_TRANSACTIONS,
                        ListTransactionsRequestData.class,
                        0,
                        2,
                        Permission.onTransactionalId(AclOperation.DESCRIBE))
                .guardedBy(TransactionGuards::list);
    }

    @Override
    public CompletableFuture<ListTransactionsResponseData> handle(ListTransactionsRequestData request, Call call) {
        return coordinator.list(request, workers);
    }
}
