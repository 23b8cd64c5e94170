package dev.headrace.server.api.transactions;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.server.api.Handler;
import dev.headrace.server.transactions.Transactions;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The handlers of this package. */
public final class TransactionHandlers {
    private TransactionHandlers() {}

    /** Lists of transactions are filtered on the workers. */
    public static List<Handler<?, ?>> all(Transactions transactions, Supplier<ClusterImage> images, Executor workers) {
        TransactionCoordinator coordinator = transactions.coordinator();
        return List.of(
                new InitProducerIdHandler(coordinator, transactions.producerIds()),
                new AddPartitionsToTxnHandler(coordinator, images),
                new AddOffsetsToTxnHandler(coordinator, images),
                new EndTxnHandler(coordinator),
                new DescribeTransactionsHandler(coordinator),
                new ListTransactionsHandler(coordinator, workers));
    }
}
