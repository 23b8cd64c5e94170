package dev.headrace.systemtests.cluster;

import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A new cluster for each test. The nodes' logs are kept under {@code target/cluster-tests}. */
final class ThreeNodes implements BeforeEachCallback, AfterEachCallback {
    private Cluster<HeadraceBroker> cluster;
    private Admin admin;
    private List<MetadataResponseBroker> brokers;
    private boolean inRacks;

    /** Each node is in a rack of its own. */
    static ThreeNodes inRacks() {
        var nodes = new ThreeNodes();
        nodes.inRacks = true;
        return nodes;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        cluster = Cluster.ofHeadrace(3, Topics.BUSY_STORAGE, HeadraceBroker.TEST_JVM);
        if (inRacks) {
            cluster.nodes().forEach(HeadraceBroker::useOwnRack);
        }
        cluster.start();
        Health.awaitWhole(cluster);
        brokers = List.copyOf(Health.viewOf(node(0)).brokers());
        admin = Admin.create(cluster.clientSettings());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        String test = context.getRequiredTestMethod().getName();
        cluster.keepLogs(Checkout.root().resolve("system-tests/target/cluster-tests/" + test));
        cluster.close();
    }

    Cluster<HeadraceBroker> cluster() {
        return cluster;
    }

    Map<String, Object> clientSettings() {
        return cluster.clientSettings();
    }

    String bootstrap() {
        return cluster.bootstrap();
    }

    Admin admin() {
        return admin;
    }

    HeadraceBroker node(int index) {
        return cluster.nodes().get(index);
    }

    int idOf(HeadraceBroker node) {
        return brokers.stream()
                .filter(broker -> broker.port() == node.address().getPort())
                .findAny()
                .orElseThrow()
                .nodeId();
    }

    /** A topic of one partition with small segments, whose preferred leader is the first of the replicas. */
    Uuid createTopic(String name, HeadraceBroker... replicas) throws Exception {
        List<Integer> ids = List.of(replicas).stream().map(this::idOf).toList();
        var topic = new NewTopic(name, Map.of(0, ids))
                .configs(Map.of("segment.bytes", Integer.toString(1 << 20), "retention.ms", "-1"));
        return admin.createTopics(List.of(topic)).topicId(name).get();
    }

    /** The topic's first partition, as one node tells of it. */
    MetadataResponsePartition partitionOn(HeadraceBroker node, String topic) {
        return Health.viewOf(node).topics().find(topic).partitions().get(0);
    }

    MetadataResponsePartition awaitOn(HeadraceBroker node, String topic, Predicate<MetadataResponsePartition> goal) {
        return await().atMost(Processes.PATIENCE).until(() -> partitionOn(node, topic), goal);
    }

    /** Waits until a node itself says that it leads. */
    void awaitLeader(HeadraceBroker node, String topic) {
        awaitOn(node, topic, partition -> partition.leaderId() == idOf(node));
    }
}
