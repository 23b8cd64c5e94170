package dev.headrace.server.api.transactions;

import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.ApiKeys;

/** DescribeTransactions. */
record DescribeTransactionsHandler(TransactionCoordinator coordinator)
        implements Handler<DescribeTransactionsRequestData, DescribeTransactionsResponseData> {
    @Override
    public Api<DescribeTransactionsRequestData> api() {
        return Api.of(
                        ApiKeys.DESCRIBE_TRANSACTIONS,
                        DescribeTransactionsRequestData.class,
                        0,
                        0,
                        Permission.onTransactionalId(AclOperation.DESCRIBE))
                .guardedBy(TransactionGuards::describe);
    }

    @Override
    public CompletableFuture<DescribeTransactionsResponseData> handle(
            DescribeTransactionsRequestData request, Call call) {
        // Each id is answered once, or a small request could ask for a large transaction a million times.
        List<CompletableFuture<TransactionState>> states = request.transactionalIds().stream()
                .distinct()
                .map(coordinator::describe)
                .toList();
        return CompletableFuture.allOf(states.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> new DescribeTransactionsResponseData()
                        .setTransactionStates(
                                states.stream().map(CompletableFuture::join).toList()));
    }
}
