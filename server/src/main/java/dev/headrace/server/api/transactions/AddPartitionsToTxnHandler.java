package dev.headrace.server.api.transactions;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;

/**
 * AddPartitionsToTxn. A transaction takes all of its partitions or none. Versions 4 and 5, which hold several
 * transactions and can verify without adding, are those that Kafka's brokers send to each other.
 */
record AddPartitionsToTxnHandler(TransactionCoordinator coordinator, Supplier<ClusterImage> images)
        implements Handler<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> {
    private static final short FIRST_BATCHED_VERSION = 4;

    @Override
    public Api<AddPartitionsToTxnRequestData> api() {
        return Api.of(
                        ApiKeys.ADD_PARTITIONS_TO_TXN,
                        AddPartitionsToTxnRequestData.class,
                        0,
                        5,
                        Permission.onTransactionalId(AclOperation.WRITE))
                .guardedBy(TransactionGuards::addPartitions);
    }

    @Override
    public CompletableFuture<AddPartitionsToTxnResponseData> handle(AddPartitionsToTxnRequestData request, Call call) {
        var reply = new AddPartitionsToTxnResponseData();
        if (call.version() < FIRST_BATCHED_VERSION) {
            var only = new AddPartitionsToTxnTransaction()
                    .setTransactionalId(request.v3AndBelowTransactionalId())
                    .setProducerId(request.v3AndBelowProducerId())
                    .setProducerEpoch(request.v3AndBelowProducerEpoch())
                    .setTopics(request.v3AndBelowTopics());
            return add(only, call).thenApply(result -> reply.setResultsByTopicV3AndBelow(result.topicResults()));
        }
        List<CompletableFuture<AddPartitionsToTxnResult>> results = request.transactions().stream()
                .map(transaction -> add(transaction, call))
                .toList();
        return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    results.forEach(result -> reply.resultsByTransaction().add(result.join()));
                    return reply;
                });
    }

    private CompletableFuture<AddPartitionsToTxnResult> add(AddPartitionsToTxnTransaction transaction, Call call) {
        short version = call.version();
        ClusterImage image = images.get();
        var errors = new LinkedHashMap<TopicPartition, Errors>();
        var named = new LinkedHashMap<PartitionId, TopicPartition>();
        for (AddPartitionsToTxnTopic asked : transaction.topics()) {
            Topic topic = image.topic(asked.name());
            for (int index : asked.partitions()) {
                var partition = new TopicPartition(asked.name(), index);
                if (topic == null || topic.partition(index) == null) {
                    // A client would ask for ever about a view that it is told does not exist.
                    boolean view = image.views().find(asked.name()) != null;
                    errors.put(partition, view ? Errors.POLICY_VIOLATION : Errors.UNKNOWN_TOPIC_OR_PARTITION);
                } else if (!takesMarkers(topic, version)) {
                    errors.put(partition, Errors.TOPIC_AUTHORIZATION_FAILED);
                } else {
                    named.put(topic.partitionId(index), partition);
                }
            }
        }
        if (!errors.isEmpty()) {
            named.values().forEach(partition -> errors.put(partition, Errors.OPERATION_NOT_ATTEMPTED));
            return CompletableFuture.completedFuture(result(transaction, errors, version));
        }
        var enrolment = new Enrolment(
                transaction.transactionalId(),
                transaction.producerId(),
                transaction.producerEpoch(),
                List.copyOf(named.keySet()),
                !transaction.verifyOnly());
        return coordinator.enrol(enrolment, call.connectionId()).thenApply(outcomes -> {
            outcomes.forEach((id, error) -> errors.put(named.get(id), error));
            return result(transaction, errors, version);
        });
    }

    private static boolean takesMarkers(Topic topic, short version) {
        return !topic.internal()
                || (version >= FIRST_BATCHED_VERSION && topic.name().equals(Topic.OFFSETS));
    }

    private static AddPartitionsToTxnResult result(
            AddPartitionsToTxnTransaction transaction, Map<TopicPartition, Errors> errors, short version) {
        errors.replaceAll((partition, error) -> Errors.forCode(ErrorCodes.of(error, version >= 2)));
        return AddPartitionsToTxnResponse.resultForTransaction(transaction.transactionalId(), errors);
    }
}
