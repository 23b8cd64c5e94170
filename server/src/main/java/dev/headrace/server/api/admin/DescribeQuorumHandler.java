package dev.headrace.server.api.admin;

import dev.headrace.cluster.raft.QuorumStatus;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Listener;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Node;
import org.apache.kafka.common.message.DescribeQuorumResponseData.PartitionData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.ReplicaState;
import org.apache.kafka.common.message.DescribeQuorumResponseData.TopicData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeQuorum: the Raft group as the one partition of Kafka's metadata topic, an entry to an offset. Any node answers
 * from what the leader has told it, which is each member's commit index; that stands for the member's log end.
 */
public final class DescribeQuorumHandler implements Handler<DescribeQuorumRequestData, DescribeQuorumResponseData> {
    private static final Api<DescribeQuorumRequestData> API = Api.of(
            ApiKeys.DESCRIBE_QUORUM,
            DescribeQuorumRequestData.class,
            0,
            2,
            Permission.onCluster(AclOperation.DESCRIBE));
    private static final String LISTENER_NAME = "CONTROLLER";
    private static final long UNKNOWN = -1;

    private final Supplier<QuorumStatus> quorum;

    public DescribeQuorumHandler(Supplier<QuorumStatus> quorum) {
        this.quorum = quorum;
    }

    @Override
    public Api<DescribeQuorumRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeQuorumResponseData> handle(DescribeQuorumRequestData request, Call call) {
        var reply = new DescribeQuorumResponseData();
        if (!asksForTheMetadataLog(request)) {
            for (DescribeQuorumRequestData.TopicData topic : request.topics()) {
                List<PartitionData> unknown = topic.partitions().stream()
                        .map(partition -> refused(partition.partitionIndex(), Errors.UNKNOWN_TOPIC_OR_PARTITION))
                        .toList();
                reply.topics()
                        .add(new TopicData().setTopicName(topic.topicName()).setPartitions(unknown));
            }
            return CompletableFuture.completedFuture(reply);
        }
        QuorumStatus status = quorum.get();
        PartitionData partition = status.leaderId() < 0
                ? refused(0, Errors.NOT_LEADER_OR_FOLLOWER)
                        .setErrorMessage("No controller is elected; that takes a majority of the voters")
                : describe(status, call.version(), System.currentTimeMillis());
        reply.topics()
                .add(new TopicData()
                        .setTopicName(Topic.CLUSTER_METADATA_TOPIC_NAME)
                        .setPartitions(List.of(partition)));
        if (call.version() >= 2) {
            status.members().stream()
                    .filter(QuorumStatus.Peer::votes)
                    .forEach(voter -> reply.nodes().add(node(voter)));
        }
        return CompletableFuture.completedFuture(reply);
    }

    private static boolean asksForTheMetadataLog(DescribeQuorumRequestData request) {
        if (request.topics().size() != 1) {
            return false;
        }
        DescribeQuorumRequestData.TopicData topic = request.topics().get(0);
        return topic.topicName().equals(Topic.CLUSTER_METADATA_TOPIC_NAME)
                && topic.partitions().size() == 1
                && topic.partitions().get(0).partitionIndex() == 0;
    }

    private static PartitionData refused(int index, Errors error) {
        return new PartitionData()
                .setPartitionIndex(index)
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    private static PartitionData describe(QuorumStatus status, int version, long nowMs) {
        long committed = status.members().stream()
                .mapToLong(QuorumStatus.Peer::commitIndex)
                .reduce(status.commitIndex(), Math::max);
        var partition = new PartitionData()
                .setLeaderId(status.leaderId())
                .setLeaderEpoch((int) Math.min(status.term(), Integer.MAX_VALUE))
                .setHighWatermark(committed + 1);
        for (QuorumStatus.Peer member : status.members()) {
            long index = member.nodeId() == status.leaderId() ? committed : member.commitIndex();
            long heardAtMs = member.silentMs() < 0 || index < 0 ? UNKNOWN : nowMs - member.silentMs();
            (member.votes() ? partition.currentVoters() : partition.observers())
                    .add(new ReplicaState()
                            .setReplicaId(member.nodeId())
                            .setLogEndOffset(index < 0 ? UNKNOWN : index + 1)
                            .setReplicaDirectoryId(version >= 2 ? member.directoryId() : Uuid.ZERO_UUID)
                            .setLastFetchTimestamp(heardAtMs)
                            .setLastCaughtUpTimestamp(index == committed ? heardAtMs : UNKNOWN));
        }
        return partition;
    }

    private static Node node(QuorumStatus.Peer voter) {
        var node = new Node().setNodeId(voter.nodeId());
        node.listeners()
                .add(new Listener()
                        .setName(LISTENER_NAME)
                        .setHost(voter.address().host())
                        .setPort(voter.address().port()));
        return node;
    }
}
