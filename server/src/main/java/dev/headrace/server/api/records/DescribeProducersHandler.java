package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.PartitionGuards;
import dev.headrace.storage.ProducerSummary;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.protocol.ApiKeys;

/** Lists the producers that the leaders of partitions know, and their open transactions (KIP-664). */
public final class DescribeProducersHandler
        implements Handler<DescribeProducersRequestData, DescribeProducersResponseData> {
    private static final Api<DescribeProducersRequestData> API = Api.of(
                    ApiKeys.DESCRIBE_PRODUCERS,
                    DescribeProducersRequestData.class,
                    0,
                    0,
                    Permission.onTopic(AclOperation.READ))
            .guardedBy(PartitionGuards::describeProducers);

    private final Leaders leaders;

    public DescribeProducersHandler(Replicas replicas) {
        this.leaders = new Leaders(replicas);
    }

    @Override
    public Api<DescribeProducersRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeProducersResponseData> handle(DescribeProducersRequestData request, Call call) {
        var reply = new DescribeProducersResponseData();
        // Each is answered once, or a small request could ask for a reply of any size.
        Set<PartitionRef> seen = new HashSet<>();
        for (DescribeProducersRequestData.TopicRequest topic : request.topics()) {
            var answer = new TopicResponse().setName(topic.name());
            for (int index : topic.partitionIndexes()) {
                PartitionRef partition = PartitionRef.named(topic.name(), index);
                if (seen.add(partition)) {
                    answer.partitions().add(describe(partition));
                }
            }
            reply.topics().add(answer);
        }
        return CompletableFuture.completedFuture(reply);
    }

    private PartitionResponse describe(PartitionRef partition) {
        var answer = new PartitionResponse().setPartitionIndex(partition.index());
        try {
            return answer.setActiveProducers(leaders.requireToChange(partition).producers().stream()
                    .map(DescribeProducersHandler::stateOf)
                    .toList());
        } catch (Refusal refusal) {
            return answer.setErrorCode(refusal.error().code()).setErrorMessage(refusal.getMessage());
        }
    }

    private static ProducerState stateOf(ProducerSummary producer) {
        return new ProducerState()
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.epoch())
                .setLastSequence(producer.lastSequence())
                .setLastTimestamp(producer.lastTimestampMs())
                .setCoordinatorEpoch(producer.coordinatorEpoch())
                .setCurrentTxnStartOffset(producer.transactionStartOffset());
    }
}
