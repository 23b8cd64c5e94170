package dev.headrace.server.api.guards;

import dev.headrace.server.api.Check;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DeleteRecordsResponse;

/** For the APIs that leaders answer partition by partition, but for Produce and Fetch, which check as they go. */
public final class PartitionGuards {
    private static final short REFUSED = Errors.TOPIC_AUTHORIZATION_FAILED.code();

    private PartitionGuards() {}

    public static CompletableFuture<ListOffsetsResponseData> listOffsets(
            ListOffsetsRequestData request, Check<ListOffsetsRequestData, ListOffsetsResponseData> check) {
        List<ListOffsetsTopic> refused = Items.takeRefused(request.topics(), topic -> check.allows(topic.name()));
        return check.proceed(request, reply -> {
            for (ListOffsetsTopic topic : refused) {
                var answer = new ListOffsetsTopicResponse().setName(topic.name());
                topic.partitions()
                        .forEach(partition -> answer.partitions()
                                .add(new ListOffsetsPartitionResponse()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(REFUSED)));
                reply.topics().add(answer);
            }
        });
    }

    /** As in Kafka, whose brokers ask it of each other, CLUSTER_ACTION covers every topic. */
    public static CompletableFuture<OffsetForLeaderEpochResponseData> endsOfEpochs(
            OffsetForLeaderEpochRequestData request,
            Check<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> check) {
        boolean all = check.rights().onCluster(AclOperation.CLUSTER_ACTION);
        List<OffsetForLeaderTopic> refused =
                Items.takeRefused(request.topics(), topic -> all || check.allows(topic.topic()));
        return check.proceed(request, reply -> {
            for (OffsetForLeaderTopic topic : refused) {
                var answer = new OffsetForLeaderTopicResult().setTopic(topic.topic());
                topic.partitions()
                        .forEach(partition -> answer.partitions()
                                .add(new OffsetForLeaderEpochResponseData.EpochEndOffset()
                                        .setPartition(partition.partition())
                                        .setErrorCode(REFUSED)));
                reply.topics().add(answer);
            }
        });
    }

    public static CompletableFuture<DeleteRecordsResponseData> deleteRecords(
            DeleteRecordsRequestData request, Check<DeleteRecordsRequestData, DeleteRecordsResponseData> check) {
        List<DeleteRecordsTopic> refused = Items.takeRefused(request.topics(), topic -> check.allows(topic.name()));
        refused.forEach(topic -> check.audited(topic.name()));
        return check.proceed(request, reply -> {
            for (DeleteRecordsTopic topic : refused) {
                DeleteRecordsTopicResult answer = reply.topics().find(topic.name());
                if (answer == null) {
                    answer = new DeleteRecordsTopicResult().setName(topic.name());
                    reply.topics().add(answer);
                }
                for (DeleteRecordsPartition partition : topic.partitions()) {
                    answer.partitions()
                            .add(new DeleteRecordsPartitionResult()
                                    .setPartitionIndex(partition.partitionIndex())
                                    .setLowWatermark(DeleteRecordsResponse.INVALID_LOW_WATERMARK)
                                    .setErrorCode(REFUSED));
                }
            }
        });
    }

    public static CompletableFuture<DescribeProducersResponseData> describeProducers(
            DescribeProducersRequestData request,
            Check<DescribeProducersRequestData, DescribeProducersResponseData> check) {
        var refused = Items.takeRefused(request.topics(), topic -> check.allows(topic.name()));
        return check.proceed(request, reply -> {
            for (DescribeProducersRequestData.TopicRequest topic : refused) {
                var answer = new DescribeProducersResponseData.TopicResponse().setName(topic.name());
                topic.partitionIndexes().stream()
                        .distinct()
                        .forEach(index -> answer.partitions()
                                .add(new DescribeProducersResponseData.PartitionResponse()
                                        .setPartitionIndex(index)
                                        .setErrorCode(REFUSED)
                                        .setErrorMessage(Errors.TOPIC_AUTHORIZATION_FAILED.message())));
                reply.topics().add(answer);
            }
        });
    }
}
