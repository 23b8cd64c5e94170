package dev.headrace.systemtests.load;

import static dev.headrace.systemtests.fixtures.Patience.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.report.ClusterStatus;
import dev.headrace.server.report.NodeList;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.Spread;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;

/** What a cluster must come to by itself after any change of its nodes. */
public final class Rest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int DEFAULT_REPLICAS = 3;

    private Rest() {}

    /**
     * Waits until the running nodes are the only members, have the right number of votes and move nothing, and the
     * history's and the internal topics have all their replicas, in sync.
     */
    public static ClusterStatus awaitRepaired(Cluster<HeadraceBroker> cluster, History history) {
        Health.awaitWhole(cluster);
        patiently("a repaired cluster").untilAsserted(() -> assertRepaired(cluster, history));
        return statusWithController(cluster.nodes().get(0));
    }

    /** Waits until, besides, replicas and leaders are even, and no node has a file of a replica that is not its own. */
    public static ClusterStatus awaitEven(Cluster<HeadraceBroker> cluster, History history) {
        Health.awaitWhole(cluster);
        patiently("an even cluster").untilAsserted(() -> {
            assertRepaired(cluster, history);
            MetadataResponseData view = Health.viewOf(cluster.nodes().get(0));
            assertThat(Spread.ofReplicas(view)).as("replicas").matches(Spread::isEven, "even");
            assertThat(Spread.ofLeaders(view)).as("leaders").matches(Spread::isEven, "even");
            for (HeadraceBroker node : cluster.nodes()) {
                Set<String> own = replicasOn(node, view).values().stream()
                        .map(id -> id.topicId() + "-" + id.index())
                        .collect(Collectors.toSet());
                assertThat(logsWithFilesOn(node)).as("the logs on %s", node).isSubsetOf(own);
            }
        });
        return statusWithController(cluster.nodes().get(0));
    }

    /** A busy machine may cause an election at any moment. */
    private static ClusterStatus statusWithController(HeadraceBroker node) {
        return patiently("a controller").until(() -> statusOf(node), status -> status.controller() != null);
    }

    public static ClusterStatus statusOf(HeadraceBroker node) {
        return parse(node.get("/api/v1/cluster"), ClusterStatus.class);
    }

    /** Fails unless the reply is a success. */
    public static <T> T parse(Http.Reply reply, Class<T> type) {
        assertThat(reply.isOk()).as("%s", reply).isTrue();
        try {
            return JSON.readValue(reply.body(), type);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(reply.toString(), e);
        }
    }

    /** The replicas that a view of the cluster gives to a node. */
    public static Map<TopicPartition, PartitionId> replicasOn(HeadraceBroker node, MetadataResponseData view) {
        int nodeId = view.brokers().stream()
                .filter(broker -> broker.port() == node.address().getPort())
                .findAny()
                .orElseThrow(() -> new AssertionError(node + " is not among " + view.brokers()))
                .nodeId();
        Map<TopicPartition, PartitionId> held = new HashMap<>();
        for (MetadataResponseTopic topic : view.topics()) {
            topic.partitions().stream()
                    .filter(partition -> partition.replicaNodes().contains(nodeId))
                    .map(MetadataResponsePartition::partitionIndex)
                    .forEach(index ->
                            held.put(new TopicPartition(topic.name(), index), new PartitionId(topic.topicId(), index)));
        }
        return held;
    }

    private static void assertRepaired(Cluster<HeadraceBroker> cluster, History history) {
        int size = cluster.nodes().size();
        ClusterStatus status = statusOf(cluster.nodes().get(0));
        assertThat(status.nodes())
                .hasSize(size)
                .allMatch(
                        node -> node.state().equals("alive") && node.standing().equals("in-service"))
                .filteredOn(NodeList.Entry::voter)
                .hasSize(size >= 5 ? 5 : size >= 3 ? 3 : 1);
        assertThat(status.balancing())
                .matches(
                        moves -> moves.measured()
                                && moves.underWay().moves() == 0
                                && moves.waiting().moves() == 0,
                        "moves nothing");
        assertThat(Health.whyNotWhole(cluster)).isEmpty();
        assertThat(Health.viewOf(cluster.nodes().get(0)).topics().valuesList())
                .filteredOn(topic -> topic.isInternal() || history.topics().contains(topic.name()))
                .flatMap(MetadataResponseTopic::partitions)
                .allMatch(partition -> partition.replicaNodes().size() == Math.min(size, DEFAULT_REPLICAS));
    }

    /** The name of a segment's file begins with its topic's id and its partition. */
    private static Set<String> logsWithFilesOn(HeadraceBroker node) {
        String[] files =
                node.dataDirectory().resolve("records/segments").toFile().list();
        assertThat(files).isNotNull();
        return Stream.of(files).map(name -> name.split("\\.", -1)[0]).collect(Collectors.toSet());
    }
}
