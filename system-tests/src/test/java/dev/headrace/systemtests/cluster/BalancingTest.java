package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.KafkaTools;
import dev.headrace.systemtests.harness.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class BalancingTest {
    private static final String THROTTLE = "replica.catch.up.bytes.per.second";

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    @Test
    void aFourthNodeTakesItsShareButNothingThatWasPlacedByHand() throws Exception {
        nodes.createTopic("by-hand", nodes.node(0), nodes.node(1), nodes.node(2));
        nodes.admin()
                .createTopics(List.of(new NewTopic("orders", 12, (short) 3)))
                .all()
                .get();
        fill("orders", 12);

        nodes.cluster().add(nodes.node(0).newJoiner());
        nodes.cluster().start();

        await().atMost(Processes.PATIENCE).untilAsserted(() -> {
            List<MetadataResponsePartition> orders =
                    Health.viewOf(nodes.node(0)).topics().find("orders").partitions();
            assertThat(counts(orders.stream().flatMap(partition -> partition.isrNodes().stream())))
                    .hasSize(4)
                    .allMatch(count -> count >= 8 && count <= 10);
            assertThat(counts(orders.stream().map(MetadataResponsePartition::leaderId)))
                    .containsOnly(3L);
            assertThat(nodes.admin()
                            .listPartitionReassignments()
                            .reassignments()
                            .get())
                    .isEmpty();
        });
        assertThat(nodes.partitionOn(nodes.node(0), "by-hand").replicaNodes()).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void kafkasToolGeneratesExecutesListsCancelsAndVerifies(@TempDir Path files) throws Exception {
        int from = nodes.idOf(nodes.node(0));
        int to = nodes.idOf(nodes.node(1));
        nodes.createTopic("orders", nodes.node(0));
        fill("orders", 1);
        setThrottle(1024);
        Path topics =
                Files.writeString(files.resolve("topics.json"), "{\"version\":1,\"topics\":[{\"topic\":\"orders\"}]}");
        List<String> generated = tool(
                        "--generate", "--topics-to-move-json-file", topics.toString(), "--broker-list", "" + to)
                .lines()
                .filter(line -> line.startsWith("{"))
                .toList();
        Path plan = Files.writeString(files.resolve("plan.json"), generated.get(1));

        withPlan("--execute", plan);
        assertThat(tool("--list"))
                .contains("orders-0: replicas: %d,%d. adding: %d. removing: %d.".formatted(to, from, to, from));
        assertThat(withPlan("--cancel", plan)).contains("Successfully cancelled");
        assertThat(nodes.partitionOn(nodes.node(0), "orders").replicaNodes()).containsExactly(from);

        setThrottle(100 << 20);
        withPlan("--execute", plan);
        nodes.awaitLeader(nodes.node(1), "orders");
        assertThat(withPlan("--verify", plan)).contains("orders-0 is completed", "Clearing broker-level throttles");
    }

    private static Collection<Long> counts(Stream<Integer> nodeIds) {
        return nodeIds.collect(Collectors.groupingBy(id -> id, Collectors.counting()))
                .values();
    }

    /** Each partition gets 2 MB. */
    private void fill(String topic, int partitions) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", nodes.bootstrap()),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            for (int record = 0; record < 10 * partitions; record++) {
                producer.send(new ProducerRecord<>(topic, record % partitions, null, new byte[200_000]))
                        .get();
            }
        }
    }

    private void setThrottle(int bytesPerSecond) throws Exception {
        var set = new AlterConfigOp(
                new ConfigEntry(THROTTLE, Integer.toString(bytesPerSecond)), AlterConfigOp.OpType.SET);
        nodes.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(set)))
                .all()
                .get();
    }

    private String withPlan(String action, Path plan) {
        return tool(action, "--reassignment-json-file", plan.toString());
    }

    private String tool(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(List.of("--bootstrap-server", nodes.bootstrap()));
        return KafkaTools.run("org.apache.kafka.tools.reassign.ReassignPartitionsCommand", all.toArray(String[]::new))
                .requireSuccess();
    }
}
