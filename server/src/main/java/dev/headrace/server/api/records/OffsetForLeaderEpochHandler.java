package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.EpochEnd;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.PartitionGuards;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;

/** Tells a consumer where a leader epoch ended, so that it can notice a truncated log (KIP-320). */
public final class OffsetForLeaderEpochHandler
        implements Handler<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> {
    private static final Api<OffsetForLeaderEpochRequestData> API = Api.of(
                    ApiKeys.OFFSET_FOR_LEADER_EPOCH,
                    OffsetForLeaderEpochRequestData.class,
                    2,
                    4,
                    Permission.onTopic(AclOperation.DESCRIBE))
            .guardedBy(PartitionGuards::endsOfEpochs);

    private final Leaders leaders;

    public OffsetForLeaderEpochHandler(Replicas replicas) {
        this.leaders = new Leaders(replicas);
    }

    @Override
    public Api<OffsetForLeaderEpochRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<OffsetForLeaderEpochResponseData> handle(
            OffsetForLeaderEpochRequestData request, Call call) {
        var reply = new OffsetForLeaderEpochResponseData();
        for (OffsetForLeaderTopic topic : request.topics()) {
            var answers = new OffsetForLeaderTopicResult().setTopic(topic.topic());
            topic.partitions().forEach(question -> answers.partitions().add(answer(topic.topic(), question)));
            reply.topics().add(answers);
        }
        return CompletableFuture.completedFuture(reply);
    }

    private EpochEndOffset answer(String topic, OffsetForLeaderPartition question) {
        var answer = new EpochEndOffset().setPartition(question.partition());
        try {
            EpochEnd end = leaders.require(
                            PartitionRef.named(topic, question.partition()), question.currentLeaderEpoch())
                    .endOfEpoch(question.leaderEpoch());
            return answer.setLeaderEpoch(end.epoch()).setEndOffset(end.endOffset());
        } catch (Refusal refusal) {
            return answer.setErrorCode(refusal.error().code());
        }
    }
}
