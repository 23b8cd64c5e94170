package dev.headrace.server.api.guards;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Check;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AddPartitionsToTxnRequest;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;

/** For the APIs of producers and their transactions. */
public final class TransactionGuards {
    private static final short FIRST_VERSION_FOR_BROKERS = 4;

    private TransactionGuards() {}

    /** A producer without a transactional id needs only somewhere to write (KIP-679). */
    public static CompletableFuture<InitProducerIdResponseData> init(
            InitProducerIdRequestData request, Check<InitProducerIdRequestData, InitProducerIdResponseData> check) {
        if (request.transactionalId() != null) {
            return check.proceedIfAllowed(request, request.transactionalId());
        }
        return check.rights().onCluster(IDEMPOTENT_WRITE) || check.rights().onSomeTopic(WRITE)
                ? check.proceed(request)
                : check.refuse(request, refusalOnCluster(IDEMPOTENT_WRITE, check));
    }

    /** The later versions are those of Kafka's brokers, which have checked their clients. */
    public static CompletableFuture<AddPartitionsToTxnResponseData> addPartitions(
            AddPartitionsToTxnRequestData request,
            Check<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> check) {
        Rights rights = check.rights();
        if (check.version() >= FIRST_VERSION_FOR_BROKERS) {
            return rights.onCluster(CLUSTER_ACTION)
                    ? check.proceed(request)
                    : check.refuse(request, refusalOnCluster(CLUSTER_ACTION, check));
        }
        String transactionalId = request.v3AndBelowTransactionalId();
        if (!check.allows(transactionalId)
                || request.v3AndBelowTopics().stream().allMatch(topic -> rights.onTopic(WRITE, topic.name()))) {
            return check.proceedIfAllowed(request, transactionalId);
        }
        Map<TopicPartition, Errors> errors = new LinkedHashMap<>();
        for (TopicPartition partition : AddPartitionsToTxnRequest.getPartitions(request.v3AndBelowTopics())) {
            errors.put(partition, whyNotAdded(partition, check));
        }
        return CompletableFuture.completedFuture(new AddPartitionsToTxnResponseData()
                .setResultsByTopicV3AndBelow(AddPartitionsToTxnResponse.resultForTransaction(transactionalId, errors)
                        .topicResults()));
    }

    private static Errors whyNotAdded(TopicPartition partition, Check<?, ?> check) {
        if (!check.rights().onTopic(WRITE, partition.topic())) {
            return Errors.TOPIC_AUTHORIZATION_FAILED;
        }
        Topic topic = check.image().topicOrView(partition.topic());
        return topic == null || topic.partition(partition.partition()) == null
                ? Errors.UNKNOWN_TOPIC_OR_PARTITION
                : Errors.OPERATION_NOT_ATTEMPTED;
    }

    public static CompletableFuture<AddOffsetsToTxnResponseData> addOffsets(
            AddOffsetsToTxnRequestData request, Check<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> check) {
        if (check.allows(request.transactionalId()) && !check.rights().onGroup(READ, request.groupId())) {
            return check.refuse(request, check.rights().refusal(READ, ResourceType.GROUP, request.groupId()));
        }
        return check.proceedIfAllowed(request, request.transactionalId());
    }

    /** CLUSTER_ACTION, which Kafka's brokers have, does as well as the operator's right. */
    public static CompletableFuture<WriteTxnMarkersResponseData> writeMarkers(
            WriteTxnMarkersRequestData request, Check<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> check) {
        return check.rights().onCluster(CLUSTER_ACTION)
                ? check.proceed(request)
                : check.proceedIfAllowed(request, Resource.CLUSTER_NAME);
    }

    public static CompletableFuture<DescribeTransactionsResponseData> describe(
            DescribeTransactionsRequestData request,
            Check<DescribeTransactionsRequestData, DescribeTransactionsResponseData> check) {
        List<String> refused = Items.takeRefused(request.transactionalIds(), check::allows);
        return check.proceed(request, reply -> {
            reply.transactionStates()
                    .forEach(state ->
                            state.topics().removeIf(topic -> !check.rights().onTopic(DESCRIBE, topic.topic())));
            reply.setTransactionStates(Items.joined(
                    reply.transactionStates(),
                    refused.stream()
                            .distinct()
                            .map(id -> new DescribeTransactionsResponseData.TransactionState()
                                    .setTransactionalId(id)
                                    .setErrorCode(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED.code()))));
        });
    }

    public static CompletableFuture<ListTransactionsResponseData> list(
            ListTransactionsRequestData request,
            Check<ListTransactionsRequestData, ListTransactionsResponseData> check) {
        return check.proceed(
                request,
                reply -> reply.setTransactionStates(
                        Items.only(reply.transactionStates(), state -> check.allows(state.transactionalId()))));
    }

    private static Refusal refusalOnCluster(AclOperation operation, Check<?, ?> check) {
        return check.rights().refusal(operation, ResourceType.CLUSTER, Resource.CLUSTER_NAME);
    }
}
