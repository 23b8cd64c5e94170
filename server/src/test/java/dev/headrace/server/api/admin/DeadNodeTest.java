package dev.headrace.server.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.NodeSettings;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Handler;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.Test;

/** What clients of node 1 see, and can do, when nodes of a cluster of three are dead. */
class DeadNodeTest {
    private final InMemoryCluster cluster = new InMemoryCluster(3, Map.of());
    private final Map<Integer, LogEnd> logEnds = new HashMap<>();
    private final List<Handler<?, ?>> handlers = AdminHandlers.all(
            cluster,
            this::ends,
            cluster.audit(),
            new ViewAdmin(Uuid::randomUuid, where -> {}, Runnable::run),
            NodeSettings.CATALOGUE,
            Settings.ofNode(Map.of()));
    private final PartitionId id = new PartitionId(cluster.freshId(), 0);

    DeadNodeTest() {
        var topic = new NewTopic(
                id.topicId(), "a", false, false, Map.of("durability", "page-cache"), List.of(List.of(1, 2, 3)));
        cluster.submit(new CreateTopics(List.of(topic), 100)).join();
    }

    private CompletableFuture<Map<PartitionId, LogEnd>> ends(ClusterNode node, Map<PartitionId, Integer> asked) {
        LogEnd end = logEnds.get(node.id());
        return CompletableFuture.completedFuture(end == null ? Map.of() : Map.of(id, end));
    }

    @SuppressWarnings("unchecked")
    private <R extends ApiMessage> R send(ApiMessage request, Class<R> replyType) {
        var handler = (Handler<ApiMessage, ?>) handlers.stream()
                .filter(each -> each.api().requestType().isInstance(request))
                .findFirst()
                .orElseThrow();
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        return replyType.cast(handler.handle(
                        request,
                        new Call(handler.api().maxVersion(), "test", caller, new FakeScheduler(), 0, Runnable::run))
                .join());
    }

    private void die(int nodeId) {
        cluster.submit(new MarkDead(nodeId, cluster.image().node(nodeId).epoch()))
                .join();
    }

    private void crashAndRestart(int nodeId) {
        cluster.submit(new RegisterNode(
                        InMemoryCluster.node(
                                nodeId, cluster.image().node(nodeId).epoch() + 1),
                        false))
                .join();
    }

    private Errors elect(ElectionType type) {
        var request = new ElectLeadersRequestData().setElectionType(type.value);
        request.topicPartitions()
                .add(new ElectLeadersRequestData.TopicPartitions().setTopic("a").setPartitions(List.of(0)));
        var results = send(request, ElectLeadersResponseData.class).replicaElectionResults();
        return Errors.forCode(results.get(0).partitionResult().get(0).errorCode());
    }

    @Test
    void aDeadNodeIsNeitherABrokerNorTheController() {
        die(1);

        var metadata = send(new MetadataRequestData().setTopics(null), MetadataResponseData.class);
        assertThat(metadata.brokers()).map(broker -> broker.nodeId()).containsExactly(2, 3);
        assertThat(metadata.controllerId()).isEqualTo(2);
        assertThat(metadata.topics().find("a").partitions().get(0).offlineReplicas())
                .containsExactly(1);
        assertThat(send(new DescribeClusterRequestData(), DescribeClusterResponseData.class)
                        .brokers())
                .hasSize(2);
        assertThat(send(
                                new DescribeClusterRequestData().setIncludeFencedBrokers(true),
                                DescribeClusterResponseData.class)
                        .brokers())
                .map(broker -> broker.isFenced())
                .containsExactly(true, false, false);
    }

    @Test
    void eligibleAndLastKnownReplicasAreShown() {
        crashAndRestart(2);
        die(3);

        var partition = send(new DescribeTopicPartitionsRequestData(), DescribeTopicPartitionsResponseData.class)
                .topics()
                .find("a")
                .partitions()
                .get(0);

        assertThat(partition.isrNodes()).containsExactly(1);
        assertThat(partition.eligibleLeaderReplicas()).containsExactly(3);
        assertThat(partition.lastKnownElr()).containsExactly(2);
        assertThat(partition.offlineReplicas()).containsExactly(3);
    }

    @Test
    void thePreferredReplicaIsElectedOnceItIsInSync() {
        assertThat(elect(ElectionType.PREFERRED)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
        crashAndRestart(1);
        assertThat(elect(ElectionType.PREFERRED)).isEqualTo(Errors.PREFERRED_LEADER_NOT_AVAILABLE);

        PartitionState state = cluster.image().partition(id);
        List<NodeEpoch> vouched = List.of(NodeEpoch.of(cluster.image().node(1)));
        cluster.submit(new ChangeInSync(List.of(new ChangeInSync.Change(
                        id, state.leaderEpoch(), state.partitionEpoch(), state.replicas(), vouched))))
                .join();

        assertThat(elect(ElectionType.PREFERRED)).isEqualTo(Errors.NONE);
        assertThat(cluster.image().partition(id).leader()).isEqualTo(1);
    }

    @Test
    void anUncleanElectionTakesTheBestLogWithinReach() {
        assertThat(elect(ElectionType.UNCLEAN)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
        crashAndRestart(1);
        crashAndRestart(2);
        die(3);
        assertThat(elect(ElectionType.UNCLEAN)).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);

        logEnds.put(1, new LogEnd(0, 5, false));
        logEnds.put(2, new LogEnd(0, 6, false));

        assertThat(elect(ElectionType.UNCLEAN)).isEqualTo(Errors.NONE);
        assertThat(cluster.image().partition(id).leader()).isEqualTo(2);
    }
}
