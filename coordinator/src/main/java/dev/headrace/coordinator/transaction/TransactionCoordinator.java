package dev.headrace.coordinator.transaction;

import static dev.headrace.coordinator.group.GroupRouter.orElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.TransactionSettings;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.markers.MarkerPost;
import dev.headrace.coordinator.markers.MarkerTransport;
import dev.headrace.coordinator.runtime.CoordinatorLog;
import dev.headrace.coordinator.runtime.CoordinatorMemory;
import dev.headrace.coordinator.runtime.CoordinatorRuntime;
import dev.headrace.coordinator.runtime.CoordinatorRuntime.Definition;
import dev.headrace.coordinator.transaction.Rule.Answer;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A node's coordinator of transactions: it routes each request to its id's partition of the state topic. Any thread may
 * call it. The futures of requests never fail; a refusal is an error code. The codes that leave the outcome open, and
 * so ask for the request again, are NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS and
 * CONCURRENT_TRANSACTIONS.
 */
public final class TransactionCoordinator {
    /** What a producer is to use from now on, which is {@link Producer#NONE} if there is an error. */
    public record Grant(Errors error, Producer producer) {}

    private static final int NO_PARTITION = -1;

    private final Scheduler scheduler;
    private final Supplier<ClusterImage> images;
    private final TransactionTable.Node node;
    private final CoordinatorRuntime<TransactionTable, TransactionRecord> runtime;

    /** The source of producer ids must never repeat one, and must answer or fail in a bounded time. */
    public TransactionCoordinator(
            Scheduler scheduler,
            Supplier<ClusterImage> images,
            Supplier<CompletableFuture<Long>> producerIds,
            MarkerTransport transport) {
        this.scheduler = scheduler;
        this.images = images;
        this.node = new TransactionTable.Node(
                images, producerIds, new MarkerPost(scheduler, transport), new TransactionCounts());
        this.runtime = new CoordinatorRuntime<>(definition(NO_PARTITION, -1), scheduler);
    }

    /** The index of the id's partition of the state topic, or -1 while there is no such topic. */
    public static int partitionFor(String transactionalId, ClusterImage image) {
        Topic topic = image.topic(Topic.TRANSACTIONS);
        return topic == null
                ? NO_PARTITION
                : GroupCoordinator.partitionFor(
                        transactionalId, topic.partitions().size());
    }

    /** See {@link CoordinatorRuntime#lead}. The leader epoch is the coordinator epoch of the markers. */
    public void lead(int partition, int leaderEpoch, CoordinatorLog log) {
        runtime.lead(partition, log, definition(partition, leaderEpoch));
    }

    private Definition<TransactionTable, TransactionRecord> definition(int partition, int leaderEpoch) {
        return new Definition<>(
                Topic.TRANSACTIONS,
                new TransactionCodec(),
                effects -> new TransactionTable(effects, node, partition, leaderEpoch));
    }

    public CoordinatorMemory memory() {
        return runtime.memory();
    }

    public void resign(int partition) {
        runtime.resign(partition);
    }

    public void settingsChanged() {
        runtime.tellAll(TransactionTable::settingsChanged);
    }

    public CompletableFuture<Void> close() {
        return runtime.close();
    }

    /** The caller is what the producer has been so far: null for a new one, which fences all before it. */
    public CompletableFuture<Grant> init(String transactionalId, int timeoutMs, @Nullable Producer caller) {
        int maxTimeoutMs = images.get().settings().get(TransactionSettings.MAX_TIMEOUT_MS);
        if (!transactionalId.isEmpty() && (timeoutMs <= 0 || timeoutMs > maxTimeoutMs)) {
            return completedFuture(new Grant(Errors.INVALID_TRANSACTION_TIMEOUT, Producer.NONE));
        }
        return grant(transactionalId, new Initialization(caller, timeoutMs));
    }

    /**
     * Commits or aborts. The answer comes once the decision is durable; the markers follow.
     *
     * @param bumps whether the producer takes a new epoch for each transaction (KIP-890)
     * @param connectionId different for each connection to this process; it tells a late request of the older protocol
     */
    public CompletableFuture<Grant> end(
            String transactionalId, Producer caller, boolean commit, boolean bumps, long connectionId) {
        return grant(transactionalId, new Ending(caller, commit, bumps, connectionId));
    }

    /**
     * Gives each partition NONE if it is in the producer's open transaction, TRANSACTION_ABORTABLE if it is not, or the
     * error of the whole request. NONE was true at some moment after this call began.
     */
    public CompletableFuture<Map<PartitionId, Errors>> enrol(Enrolment enrolment) {
        return enrol(new Addition(enrolment, null));
    }

    /** The same for a producer that asks for itself, on a connection that may later {@link #end} the transaction. */
    public CompletableFuture<Map<PartitionId, Errors>> enrol(Enrolment enrolment, long connectionId) {
        return enrol(new Addition(enrolment, connectionId));
    }

    private CompletableFuture<Map<PartitionId, Errors>> enrol(Addition addition) {
        Enrolment enrolment = addition.enrolment();
        return ask(enrolment.transactionalId(), addition).thenApply(answer -> {
            Errors otherwise = answer.error() == Errors.NONE ? Errors.TRANSACTION_ABORTABLE : answer.error();
            var errors = new LinkedHashMap<PartitionId, Errors>();
            for (PartitionId partition : enrolment.partitions()) {
                errors.put(partition, answer.open().contains(partition) ? Errors.NONE : otherwise);
            }
            return errors;
        });
    }

    public CompletableFuture<TransactionState> describe(String transactionalId) {
        if (transactionalId.isEmpty()) {
            return completedFuture(undescribed(transactionalId, Errors.INVALID_REQUEST));
        }
        return orElse(
                runtime.call(partitionFor(transactionalId, images.get()), table -> {
                    Transaction found = table.ledger().get(transactionalId);
                    return found == null
                            ? undescribed(transactionalId, Errors.TRANSACTIONAL_ID_NOT_FOUND)
                            : Listing.describe(transactionalId, found, images.get());
                }),
                refusal -> undescribed(transactionalId, refusal.error()));
    }

    /** The ids are filtered on the workers. */
    public CompletableFuture<ListTransactionsResponseData> list(ListTransactionsRequestData request, Executor workers) {
        return runtime.callAll(table -> table.ledger().snapshot())
                .handleAsync(
                        (partitions, failure) -> {
                            if (failure != null) {
                                return unlisted((Refusal) failure);
                            }
                            try {
                                return Listing.list(request, partitions, scheduler.wallClockMs());
                            } catch (Refusal refusal) {
                                return unlisted(refusal);
                            }
                        },
                        workers);
    }

    /** Unlike a request, it fails, with a {@link Refusal}, while one of this node's partitions is not served. */
    public CompletableFuture<Census> census() {
        return runtime.callAll(table -> table.ledger().census(scheduler.wallClockMs()))
                .thenApply(parts -> parts.stream().reduce(Census.NOTHING, Census::plus));
    }

    public TransactionCounts counts() {
        return node.counts();
    }

    private CompletableFuture<Grant> grant(String transactionalId, Rule rule) {
        return ask(transactionalId, rule).thenApply(answer -> new Grant(answer.error(), answer.producer()));
    }

    private CompletableFuture<Answer> ask(String transactionalId, Rule rule) {
        if (transactionalId.isEmpty()) {
            return completedFuture(Answer.refusal(Errors.INVALID_REQUEST));
        }
        return orElse(
                runtime.<Answer>callAndHold(
                        partitionFor(transactionalId, images.get()),
                        (table, reply) -> table.serve(transactionalId, rule, reply)),
                refusal -> Answer.refusal(refusal.error()));
    }

    private static TransactionState undescribed(String transactionalId, Errors error) {
        return new TransactionState().setTransactionalId(transactionalId).setErrorCode(error.code());
    }

    /** The admin client asks a node again for the one code, and gives up on most others. */
    private static ListTransactionsResponseData unlisted(Refusal refusal) {
        Errors error = refusal.error() == Errors.INVALID_REGULAR_EXPRESSION
                ? refusal.error()
                : Errors.COORDINATOR_LOAD_IN_PROGRESS;
        return new ListTransactionsResponseData().setErrorCode(error.code());
    }
}
