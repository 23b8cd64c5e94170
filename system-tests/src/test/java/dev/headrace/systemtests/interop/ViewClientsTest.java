package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static dev.headrace.systemtests.fixtures.Patience.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.CompactedTopic;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.WireClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** All clients read at once, each a view of its own and at its default isolation level, but for one of the two Javas. */
@Tag("installed-clients")
@DisabledIfSystemProperty(named = "broker", matches = "kafka")
class ViewClientsTest {
    private static final Set<Client> READ_COMMITTED =
            Set.of(Client.JAVA_4, Client.KCAT, Client.CONFLUENT_KAFKA, Client.KAFKAJS);

    private static Cluster<HeadraceBroker> cluster;
    private static Admin admin;

    @RegisterExtension
    final Programs programs = new Programs(cluster.nodes().get(0));

    private record Reader(String name, Program program, boolean readCommitted) {}

    @BeforeAll
    static void start() {
        // Each change of a leader would make the balancer move another, perhaps that of a reader's group.
        var settings = new HashMap<>(CompactedTopic.BROKER_SETTINGS);
        settings.put("balance.paused", "true");
        cluster = Cluster.ofHeadrace(3, settings, HeadraceBroker.TEST_JVM);
        cluster.start();
        Health.awaitWhole(cluster);
        admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrap()));
    }

    @AfterAll
    static void stop() {
        admin.close(Duration.ZERO);
        cluster.close();
    }

    @Test
    void plainSourceByExpression() throws Exception {
        create("plain", Map.of());
        try (var source = new ViewedTopic(cluster.bootstrap(), "plain", false)) {
            source.writeGapOfTwelveFetches();
            writeAroundALongGap(source);
            readThroughALeaderChange("plain", source, ViewedTopic.BY_EXPRESSION);
        }
    }

    @Test
    void compactedSourceByTag() throws Exception {
        Uuid id = create(
                "compacted",
                Map.of("cleanup.policy", "compact", "segment.ms", "300", "min.cleanable.dirty.ratio", "0"));
        try (var source = new ViewedTopic(cluster.bootstrap(), "compacted", false);
                var wire = new WireClient(cluster.processOf(stateOf("compacted").leader()))) {
            source.writeStaleRecords();
            var topic = new WireTopic(wire, "compacted", id);
            eventually("compaction").pollInterval(Duration.ofMillis(400)).until(() -> {
                // The newest segment is never compacted, and only an append starts another.
                source.write(CompressionType.NONE, 1, i -> false);
                return WireTopic.valuesIn(topic.batches(0)).stream()
                        .noneMatch(value -> value.contains(ViewedTopic.STALE));
            });
            writeAroundALongGap(source);
            readThroughALeaderChange("compacted", source, ViewedTopic.BY_TAG);
        }
    }

    @Test
    void transactionalSourceByTag() throws Exception {
        create("transactional", Map.of());
        try (var source = new ViewedTopic(cluster.bootstrap(), "transactional", true)) {
            writeAroundALongGap(source);
            assertThat(source.shown(true)).hasSizeLessThan(source.shown(false).size());
            readThroughALeaderChange("transactional", source, ViewedTopic.BY_TAG);
        }
    }

    /** The gap is more than one fetch may scan. */
    private static void writeAroundALongGap(ViewedTopic source) throws Exception {
        source.writeEveryKindOfBatch();
        source.write(CompressionType.NONE, 100_000, i -> false);
        source.write(CompressionType.NONE, 2, i -> i == 0);
        source.write(CompressionType.LZ4, 1, i -> false);
    }

    private void readThroughALeaderChange(String name, ViewedTopic source, Map<String, String> filter)
            throws Exception {
        var configs = new HashMap<>(filter);
        configs.put("view.source", name);
        List<Client> clients = new ArrayList<>(JavaClientsTest.clients());
        clients.addAll(InstalledClientsTest.clients());
        // In a shared view, one reader would spare the others the gaps.
        admin.createTopics(clients.stream()
                        .map(client ->
                                new NewTopic(name + "-" + client, Optional.empty(), Optional.empty()).configs(configs))
                        .toList())
                .all()
                .get();
        Health.awaitWhole(cluster);
        List<Reader> readers = new ArrayList<>();
        for (Client client : clients) {
            String view = name + "-" + client;
            Program program = client == Client.JAVA_4
                    ? programs.tuned(client, view, view, List.of("isolation.level=read_committed"))
                    : programs.consumer(client, view, view);
            readers.add(new Reader(client.toString(), program, READ_COMMITTED.contains(client)));
        }
        awaitEverything(readers, source);

        changeLeader(name);
        source.write(CompressionType.GZIP, 10, i -> false);
        source.writeEveryKindOfBatch();
        source.write(CompressionType.NONE, 1, i -> false);
        awaitEverything(readers, source);

        for (Reader reader : readers) {
            reader.program().finish();
            assertThat(reader.program().received()).as(reader.name()).isEqualTo(source.shown(reader.readCommitted()));
        }
    }

    private void awaitEverything(List<Reader> readers, ViewedTopic source) {
        for (Reader reader : readers) {
            List<Message> expected = source.shown(reader.readCommitted());
            programs.await(reader.name() + " reads the last match")
                    .until(() -> reader.program().received().contains(expected.get(expected.size() - 1)));
            assertThat(reader.program().received()).as(reader.name()).isEqualTo(expected);
        }
    }

    private static Uuid create(String name, Map<String, String> settings) throws Exception {
        Uuid id = admin.createTopics(List.of(new NewTopic(name, 1, (short) 3).configs(settings)))
                .topicId(name)
                .get();
        Health.awaitWhole(cluster);
        return id;
    }

    private static TopicPartitionInfo stateOf(String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions()
                .get(0);
    }

    private static void changeLeader(String topic) throws Exception {
        var partition = new TopicPartition(topic, 0);
        TopicPartitionInfo before = stateOf(topic);
        List<Integer> order =
                new ArrayList<>(before.replicas().stream().map(Node::id).toList());
        Collections.rotate(order, -1 - order.indexOf(before.leader().id()));
        admin.alterPartitionReassignments(Map.of(partition, Optional.of(new NewPartitionReassignment(order))))
                .all()
                .get();
        patiently("another leader").until(() -> {
            admin.electLeaders(ElectionType.PREFERRED, Set.of(partition))
                    .partitions()
                    .get();
            Node leader = stateOf(topic).leader();
            return leader != null && leader.id() == order.get(0);
        });
    }
}
