package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.faults.Requests;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("heavy")
class LeadershipTest {
    private static final String TOPIC = "orders";
    private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
    // The first versions that can name the leader and its address.
    private static final int PRODUCE_VERSION = 10;
    private static final int FETCH_VERSION = 16;

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    private HeadraceBroker a;
    private HeadraceBroker b;
    private HeadraceBroker c;

    @BeforeEach
    void nameNodes() {
        a = nodes.node(0);
        b = nodes.node(1);
        c = nodes.node(2);
    }

    @Test
    void leadershipReturnsToThePreferredReplica() throws Exception {
        nodes.createTopic(TOPIC, a, b, c);
        append(a, "before");
        a.kill();
        append(awaitSuccessorOfA(), "meanwhile");

        a.restart();

        append(a, "after");
        assertThat(recordsOn(a)).containsExactly("before", "meanwhile", "after");
    }

    @Test
    void refusalsNameTheNewLeader() throws Exception {
        Uuid topicId = nodes.createTopic(TOPIC, a, b, c);
        append(a, "before");
        a.kill();
        HeadraceBroker leader = awaitSuccessorOfA();
        HeadraceBroker follower = leader.equals(b) ? c : b;
        MetadataResponsePartition now = nodes.awaitOn(follower, TOPIC, each -> each.leaderId() == nodes.idOf(leader));

        try (var client = new WireClient(follower)) {
            assertProduceIsSentOn(client, now, leader);
            assertFetchIsSentOn(client, topicId, now, leader);
        }
    }

    @Test
    void aReplicaThatLacksRecordsLeadsOnlyWhenAskedTo() throws Exception {
        nodes.createTopic(TOPIC, a, b);
        nodes.createTopic("witness", c, a);
        append(a, "on both");
        assertThat(a.stop()).isZero();
        append(b, "on b alone");
        b.kill();

        a.restart();
        // By now the controller has seen both that b is dead and that a is back and well.
        nodes.awaitOn(a, "witness", partition -> partition.isrNodes().size() == 2);
        nodes.awaitOn(a, TOPIC, partition -> partition.leaderId() != nodes.idOf(b));
        assertThat(elect(ElectionType.PREFERRED)).containsInstanceOf(PreferredLeaderNotAvailableException.class);
        assertThat(nodes.partitionOn(a, TOPIC).leaderId()).isEqualTo(-1);

        assertThat(elect(ElectionType.UNCLEAN)).isEmpty();
        append(a, "after the election");
        b.restart();
        Health.awaitWhole(nodes.cluster());
        assertThat(a.stop()).isZero();

        assertThat(recordsOn(b)).containsExactly("on both", "after the election");
    }

    @Test
    void aReplicaThatCrashedWaitsForTheOtherCopyAndStatusSaysSo() throws Exception {
        nodes.createTopic(TOPIC, a, b, c);
        assertThat(c.stop()).isZero();
        append(a, "on a and b");
        a.kill();
        b.kill();

        c.launch();
        a.restart();
        c.awaitReady();
        await().atMost(Processes.PATIENCE)
                .untilAsserted(() -> assertThat(HeadraceBroker.run("cluster", "status", "--server", a.bootstrap())
                                .stdout())
                        .contains("for node " + nodes.idOf(b) + ", which may hold", "--election-type unclean"));
        assertThat(nodes.partitionOn(a, TOPIC).leaderId()).isEqualTo(-1);

        b.restart();
        Health.awaitWhole(nodes.cluster());
        assertThat(recordsOn(a)).containsExactly("on a and b");
    }

    private static void assertProduceIsSentOn(WireClient client, MetadataResponsePartition now, HeadraceBroker leader) {
        var reply = client.call(
                Requests.produceRequest(TOPIC, Requests.batchOf("stray")), PRODUCE_VERSION, ProduceResponseData.class);
        var partition = reply.responses().iterator().next().partitionResponses().get(0);
        assertThat(Errors.forCode(partition.errorCode())).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(partition.currentLeader().leaderId()).isEqualTo(now.leaderId());
        assertThat(partition.currentLeader().leaderEpoch()).isEqualTo(now.leaderEpoch());
        assertThat(reply.nodeEndpoints().valuesList())
                .extracting(node -> node.nodeId(), node -> node.host() + ":" + node.port())
                .containsExactly(tuple(now.leaderId(), leader.bootstrap()));
    }

    private static void assertFetchIsSentOn(
            WireClient client, Uuid topicId, MetadataResponsePartition now, HeadraceBroker leader) {
        var stale = new FetchPartition()
                .setCurrentLeaderEpoch(now.leaderEpoch() - 1)
                .setPartitionMaxBytes(1 << 20);
        var topic = new FetchTopic().setTopicId(topicId).setPartitions(List.of(stale));
        var reply =
                client.call(new FetchRequestData().setTopics(List.of(topic)), FETCH_VERSION, FetchResponseData.class);
        var partition = reply.responses().get(0).partitions().get(0);
        assertThat(Errors.forCode(partition.errorCode()))
                .isIn(Errors.FENCED_LEADER_EPOCH, Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(partition.currentLeader().leaderId()).isEqualTo(now.leaderId());
        assertThat(partition.currentLeader().leaderEpoch()).isEqualTo(now.leaderEpoch());
        assertThat(reply.nodeEndpoints().valuesList())
                .extracting(node -> node.nodeId(), node -> node.host() + ":" + node.port())
                .containsExactly(tuple(now.leaderId(), leader.bootstrap()));
    }

    private HeadraceBroker awaitSuccessorOfA() {
        Set<Integer> others = Set.of(nodes.idOf(b), nodes.idOf(c));
        int id = nodes.awaitOn(b, TOPIC, partition -> others.contains(partition.leaderId()))
                .leaderId();
        return id == nodes.idOf(b) ? b : c;
    }

    private Optional<Throwable> elect(ElectionType type) throws Exception {
        return nodes.admin()
                .electLeaders(type, Set.of(PARTITION))
                .partitions()
                .get()
                .get(PARTITION);
    }

    /** Waits for the node to lead, and appends once. */
    private void append(HeadraceBroker leader, String value) {
        nodes.awaitLeader(leader, TOPIC);
        try (var client = new WireClient(leader)) {
            Requests.append(client, TOPIC, value);
        }
    }

    /** The ack of a further record shows that the leader serves all before it. A fetch may end with its segment. */
    private List<String> recordsOn(HeadraceBroker leader) {
        append(leader, "end");
        List<String> values = new ArrayList<>();
        try (var client = new WireClient(leader)) {
            while (!values.contains("end")) {
                List<String> next = Requests.fetch(client, TOPIC, values.size());
                assertThat(next).as("records after %s", values).isNotEmpty();
                values.addAll(next);
            }
        }
        return values.subList(0, values.size() - 1);
    }
}
