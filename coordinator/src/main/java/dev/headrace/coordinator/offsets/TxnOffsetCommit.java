package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.TxnOffsetCommitResponse;

/** A TxnOffsetCommit request. Its topics and offsets are checked as those of the {@link OffsetCommit} that it mirrors. */
public final class TxnOffsetCommit {
    private static final short COMMIT_BY_NAME = 9;
    private static final short COMMIT_BY_ID = 10;

    private final TxnOffsetCommitRequestData request;
    private final short version;
    private final OffsetCommit offsets;

    public TxnOffsetCommit(TxnOffsetCommitRequestData request, short version, ClusterView cluster) {
        this.request = request;
        this.version = version;
        var plain = new OffsetCommitRequestData()
                .setGroupId(request.groupId())
                .setTopics(request.topics().stream().map(TxnOffsetCommit::plain).toList());
        this.offsets = new OffsetCommit(
                plain, TxnOffsetCommitResponse.useTopicIds(version) ? COMMIT_BY_ID : COMMIT_BY_NAME, cluster);
    }

    public TxnOffsetCommitRequestData request() {
        return request;
    }

    public OffsetCommit offsets() {
        return offsets;
    }

    public Committer committer() {
        return new Committer(
                request.memberId(),
                request.groupInstanceId(),
                request.generationIdOrMemberEpoch(),
                Committer.Via.TRANSACTION);
    }

    /** Under KIP-890 no AddOffsetsToTxn comes first, and the request itself adds its partition to the transaction. */
    public Enrolment enrolment(PartitionId ofGroup) {
        return new Enrolment(
                request.transactionalId(),
                request.producerId(),
                request.producerEpoch(),
                List.of(ofGroup),
                version >= 5);
    }

    /** What to tell a producer whose transaction could not be verified. The fault is not its group coordinator's. */
    static Errors unverified(Errors cause) {
        return cause.exception() instanceof RetriableException ? Errors.COORDINATOR_LOAD_IN_PROGRESS : cause;
    }

    /** Builds the reply, once, from the group's verdict. */
    public TxnOffsetCommitResponseData reply(Errors verdict) {
        var reply = new TxnOffsetCommitResponseData();
        for (OffsetCommitResponseTopic topic :
                offsets.reply(understood(verdict)).topics()) {
            List<TxnOffsetCommitResponsePartition> partitions = new ArrayList<>();
            topic.partitions()
                    .forEach(partition -> partitions.add(new TxnOffsetCommitResponsePartition()
                            .setPartitionIndex(partition.partitionIndex())
                            .setErrorCode(partition.errorCode())));
            reply.topics()
                    .add(new TxnOffsetCommitResponseTopic()
                            .setName(topic.name())
                            .setTopicId(topic.topicId())
                            .setPartitions(partitions));
        }
        return reply;
    }

    /** A producer dies of a code that its version does not list. */
    private Errors understood(Errors error) {
        return switch (error) {
            case COORDINATOR_LOAD_IN_PROGRESS -> version >= 2 ? error : Errors.COORDINATOR_NOT_AVAILABLE;
            case TRANSACTION_ABORTABLE -> version >= 4 ? error : Errors.INVALID_TXN_STATE;
            case GROUP_ID_NOT_FOUND, STALE_MEMBER_EPOCH -> version >= 6 ? error : Errors.ILLEGAL_GENERATION;
            case PRODUCER_FENCED -> Errors.INVALID_PRODUCER_EPOCH;
            default -> error;
        };
    }

    private static OffsetCommitRequestTopic plain(TxnOffsetCommitRequestTopic topic) {
        return new OffsetCommitRequestTopic()
                .setName(topic.name())
                .setTopicId(topic.topicId())
                .setPartitions(topic.partitions().stream()
                        .map(partition -> new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition.partitionIndex())
                                .setCommittedOffset(partition.committedOffset())
                                .setCommittedLeaderEpoch(partition.committedLeaderEpoch())
                                .setCommittedMetadata(partition.committedMetadata()))
                        .toList());
    }
}
