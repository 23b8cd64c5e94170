package dev.headrace.server.network;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.UnregisterBrokerResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.AddOffsetsToTxnResponse;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;
import org.apache.kafka.common.requests.AlterClientQuotasResponse;
import org.apache.kafka.common.requests.AlterConfigsResponse;
import org.apache.kafka.common.requests.AlterPartitionReassignmentsResponse;
import org.apache.kafka.common.requests.AlterUserScramCredentialsResponse;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.ConsumerGroupDescribeResponse;
import org.apache.kafka.common.requests.ConsumerGroupHeartbeatResponse;
import org.apache.kafka.common.requests.CreateAclsResponse;
import org.apache.kafka.common.requests.CreatePartitionsResponse;
import org.apache.kafka.common.requests.CreateTopicsResponse;
import org.apache.kafka.common.requests.DeleteAclsResponse;
import org.apache.kafka.common.requests.DeleteGroupsResponse;
import org.apache.kafka.common.requests.DeleteRecordsResponse;
import org.apache.kafka.common.requests.DeleteTopicsResponse;
import org.apache.kafka.common.requests.DescribeAclsResponse;
import org.apache.kafka.common.requests.DescribeClientQuotasResponse;
import org.apache.kafka.common.requests.DescribeClusterResponse;
import org.apache.kafka.common.requests.DescribeConfigsResponse;
import org.apache.kafka.common.requests.DescribeGroupsResponse;
import org.apache.kafka.common.requests.DescribeLogDirsResponse;
import org.apache.kafka.common.requests.DescribeProducersResponse;
import org.apache.kafka.common.requests.DescribeQuorumResponse;
import org.apache.kafka.common.requests.DescribeTopicPartitionsResponse;
import org.apache.kafka.common.requests.DescribeTransactionsResponse;
import org.apache.kafka.common.requests.DescribeUserScramCredentialsResponse;
import org.apache.kafka.common.requests.ElectLeadersResponse;
import org.apache.kafka.common.requests.EndTxnResponse;
import org.apache.kafka.common.requests.FindCoordinatorResponse;
import org.apache.kafka.common.requests.HeartbeatResponse;
import org.apache.kafka.common.requests.IncrementalAlterConfigsResponse;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.apache.kafka.common.requests.JoinGroupResponse;
import org.apache.kafka.common.requests.LeaveGroupResponse;
import org.apache.kafka.common.requests.ListConfigResourcesResponse;
import org.apache.kafka.common.requests.ListGroupsResponse;
import org.apache.kafka.common.requests.ListOffsetsResponse;
import org.apache.kafka.common.requests.ListPartitionReassignmentsResponse;
import org.apache.kafka.common.requests.ListTransactionsResponse;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.requests.OffsetCommitResponse;
import org.apache.kafka.common.requests.OffsetDeleteResponse;
import org.apache.kafka.common.requests.OffsetFetchResponse;
import org.apache.kafka.common.requests.OffsetsForLeaderEpochResponse;
import org.apache.kafka.common.requests.SaslAuthenticateResponse;
import org.apache.kafka.common.requests.SaslHandshakeResponse;
import org.apache.kafka.common.requests.SyncGroupResponse;
import org.apache.kafka.common.requests.TxnOffsetCommitResponse;
import org.apache.kafka.common.requests.UnregisterBrokerResponse;
import org.apache.kafka.common.requests.WriteTxnMarkersResponse;
import org.jspecify.annotations.Nullable;

/** Counts the error codes in replies: one for each partition, topic or group that has one. Any thread may use it. */
public final class ReplyErrors {
    /** What is counted. There are no more kinds than APIs times error codes. */
    public record Kind(ApiKeys api, Errors error) {}

    private final Map<Kind, LongAdder> counts = new ConcurrentHashMap<>();

    /** The kinds that have occurred. */
    public Map<Kind, Long> counts() {
        Map<Kind, Long> sums = new HashMap<>();
        counts.forEach((kind, count) -> sums.put(kind, count.sum()));
        return sums;
    }

    /** Returns whether it knows where this API keeps its error codes. */
    boolean count(ApiKeys api, ApiMessage reply, short version) {
        // Kafka's own counting builds a map for each reply, which the record path should not pay for.
        if (reply instanceof ProduceResponseData produce) {
            for (var topic : produce.responses()) {
                for (var partition : topic.partitionResponses()) {
                    add(api, partition.errorCode(), 1);
                }
            }
            return true;
        }
        if (reply instanceof FetchResponseData fetch) {
            add(api, fetch.errorCode(), 1);
            for (var topic : fetch.responses()) {
                for (var partition : topic.partitions()) {
                    add(api, partition.errorCode(), 1);
                }
            }
            return true;
        }
        AbstractResponse response = wrap(api, reply, version);
        if (response != null) {
            response.errorCounts().forEach((error, count) -> add(api, error.code(), count));
        }
        return response != null;
    }

    private void add(ApiKeys api, short errorCode, int count) {
        if (errorCode != 0) {
            counts.computeIfAbsent(new Kind(api, Errors.forCode(errorCode)), kind -> new LongAdder())
                    .add(count);
        }
    }

    private static @Nullable AbstractResponse wrap(ApiKeys api, ApiMessage reply, short version) {
        return switch (api) {
            case ADD_OFFSETS_TO_TXN -> new AddOffsetsToTxnResponse((AddOffsetsToTxnResponseData) reply);
            case ADD_PARTITIONS_TO_TXN -> new AddPartitionsToTxnResponse((AddPartitionsToTxnResponseData) reply);
            case ALTER_CLIENT_QUOTAS -> new AlterClientQuotasResponse((AlterClientQuotasResponseData) reply);
            case ALTER_CONFIGS -> new AlterConfigsResponse((AlterConfigsResponseData) reply);
            case ALTER_PARTITION_REASSIGNMENTS ->
                new AlterPartitionReassignmentsResponse((AlterPartitionReassignmentsResponseData) reply);
            case ALTER_USER_SCRAM_CREDENTIALS ->
                new AlterUserScramCredentialsResponse((AlterUserScramCredentialsResponseData) reply);
            case API_VERSIONS -> new ApiVersionsResponse((ApiVersionsResponseData) reply);
            case CONSUMER_GROUP_DESCRIBE ->
                new ConsumerGroupDescribeResponse((ConsumerGroupDescribeResponseData) reply);
            case CONSUMER_GROUP_HEARTBEAT ->
                new ConsumerGroupHeartbeatResponse((ConsumerGroupHeartbeatResponseData) reply);
            case CREATE_ACLS -> new CreateAclsResponse((CreateAclsResponseData) reply);
            case CREATE_PARTITIONS -> new CreatePartitionsResponse((CreatePartitionsResponseData) reply);
            case CREATE_TOPICS -> new CreateTopicsResponse((CreateTopicsResponseData) reply);
            case DELETE_ACLS -> new DeleteAclsResponse((DeleteAclsResponseData) reply, version);
            case DELETE_GROUPS -> new DeleteGroupsResponse((DeleteGroupsResponseData) reply);
            case DELETE_RECORDS -> new DeleteRecordsResponse((DeleteRecordsResponseData) reply);
            case DELETE_TOPICS -> new DeleteTopicsResponse((DeleteTopicsResponseData) reply);
            case DESCRIBE_ACLS -> new DescribeAclsResponse((DescribeAclsResponseData) reply, version);
            case DESCRIBE_CLIENT_QUOTAS -> new DescribeClientQuotasResponse((DescribeClientQuotasResponseData) reply);
            case DESCRIBE_CLUSTER -> new DescribeClusterResponse((DescribeClusterResponseData) reply);
            case DESCRIBE_CONFIGS -> new DescribeConfigsResponse((DescribeConfigsResponseData) reply);
            case DESCRIBE_GROUPS -> new DescribeGroupsResponse((DescribeGroupsResponseData) reply);
            case DESCRIBE_LOG_DIRS -> new DescribeLogDirsResponse((DescribeLogDirsResponseData) reply);
            case DESCRIBE_PRODUCERS -> new DescribeProducersResponse((DescribeProducersResponseData) reply);
            case DESCRIBE_QUORUM -> new DescribeQuorumResponse((DescribeQuorumResponseData) reply);
            case DESCRIBE_TOPIC_PARTITIONS ->
                new DescribeTopicPartitionsResponse((DescribeTopicPartitionsResponseData) reply);
            case DESCRIBE_TRANSACTIONS -> new DescribeTransactionsResponse((DescribeTransactionsResponseData) reply);
            case DESCRIBE_USER_SCRAM_CREDENTIALS ->
                new DescribeUserScramCredentialsResponse((DescribeUserScramCredentialsResponseData) reply);
            case ELECT_LEADERS -> new ElectLeadersResponse((ElectLeadersResponseData) reply);
            case END_TXN -> new EndTxnResponse((EndTxnResponseData) reply);
            case FIND_COORDINATOR -> new FindCoordinatorResponse((FindCoordinatorResponseData) reply);
            case HEARTBEAT -> new HeartbeatResponse((HeartbeatResponseData) reply);
            case INCREMENTAL_ALTER_CONFIGS ->
                new IncrementalAlterConfigsResponse((IncrementalAlterConfigsResponseData) reply);
            case INIT_PRODUCER_ID -> new InitProducerIdResponse((InitProducerIdResponseData) reply);
            case JOIN_GROUP -> new JoinGroupResponse((JoinGroupResponseData) reply, version);
            case LEAVE_GROUP -> new LeaveGroupResponse((LeaveGroupResponseData) reply);
            case LIST_CONFIG_RESOURCES -> new ListConfigResourcesResponse((ListConfigResourcesResponseData) reply);
            case LIST_GROUPS -> new ListGroupsResponse((ListGroupsResponseData) reply);
            case LIST_OFFSETS -> new ListOffsetsResponse((ListOffsetsResponseData) reply);
            case LIST_PARTITION_REASSIGNMENTS ->
                new ListPartitionReassignmentsResponse((ListPartitionReassignmentsResponseData) reply);
            case LIST_TRANSACTIONS -> new ListTransactionsResponse((ListTransactionsResponseData) reply);
            case METADATA -> new MetadataResponse((MetadataResponseData) reply, version);
            case OFFSET_COMMIT -> new OffsetCommitResponse((OffsetCommitResponseData) reply);
            case OFFSET_DELETE -> new OffsetDeleteResponse((OffsetDeleteResponseData) reply);
            case OFFSET_FETCH -> new OffsetFetchResponse((OffsetFetchResponseData) reply, version);
            case OFFSET_FOR_LEADER_EPOCH -> new OffsetsForLeaderEpochResponse((OffsetForLeaderEpochResponseData) reply);
            case SASL_AUTHENTICATE -> new SaslAuthenticateResponse((SaslAuthenticateResponseData) reply);
            case SASL_HANDSHAKE -> new SaslHandshakeResponse((SaslHandshakeResponseData) reply);
            case SYNC_GROUP -> new SyncGroupResponse((SyncGroupResponseData) reply);
            case TXN_OFFSET_COMMIT -> new TxnOffsetCommitResponse((TxnOffsetCommitResponseData) reply);
            case UNREGISTER_BROKER -> new UnregisterBrokerResponse((UnregisterBrokerResponseData) reply);
            case WRITE_TXN_MARKERS -> new WriteTxnMarkersResponse((WriteTxnMarkersResponseData) reply);
            default -> null;
        };
    }
}
