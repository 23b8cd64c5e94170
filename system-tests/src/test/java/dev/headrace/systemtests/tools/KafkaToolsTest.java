package dev.headrace.systemtests.tools;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.KafkaTools;
import dev.headrace.systemtests.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class KafkaToolsTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start();

    private final Tool topics = tool(KafkaTools.TOPICS);
    private final Tool configs = tool(KafkaTools.CONFIGS);
    private final Tool groups = tool(KafkaTools.CONSUMER_GROUPS);

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    @AutoClose
    private final Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()));

    @Test
    void topicIsCreatedListedAlteredDescribedAndDeleted() throws Exception {
        assertThat(topics.run("--create --topic orders --partitions 2 --config retention.ms=86400000"))
                .contains("Created topic orders.");
        assertThat(topics.rows("--list")).contains("orders");

        topics.run("--alter --topic orders --partitions 3");
        List<String> described = topics.rows("--describe --topic orders");
        assertThat(described.get(0)).contains("PartitionCount: 3", "ReplicationFactor: 1", "retention.ms=86400000");
        assertThat(described.subList(1, described.size()))
                .hasSize(3)
                .allMatch(
                        row -> row.matches("Topic: orders Partition: \\d Leader: (\\d+) Replicas: \\1 Isr: \\1\\b.*"));

        topics.run("--delete --topic orders");
        assertThat(admin.listTopics().names().get()).doesNotContain("orders");
    }

    @Test
    void topicConfigsAreSetRemovedAndDescribed() {
        String topic = "--topic "
                + WireTopic.create(wire, 1, Map.of("retention.bytes", "5000000"))
                        .name();

        configs.run(topic + " --alter --add-config cleanup.policy=[compact,delete] --delete-config retention.bytes");

        assertThat(configs.run(topic + " --describe"))
                .contains("cleanup.policy=compact,delete", "DYNAMIC_TOPIC_CONFIG:cleanup.policy=compact,delete")
                .doesNotContain("retention.bytes");
    }

    @Test
    void brokerDefaultIsSetAndShowsOnTheBroker() throws Exception {
        configs.run("--broker-defaults --alter --add-config message.max.bytes=2000000");

        assertThat(configs.run("--broker-defaults --describe")).contains("message.max.bytes=2000000");
        assertThat(configs.run("--broker " + brokerId() + " --describe --all"))
                .contains("DYNAMIC_DEFAULT_BROKER_CONFIG:message.max.bytes=2000000", "num.partitions=1");
    }

    @Test
    void quotaIsSetAndDescribed() {
        configs.run("--client loader --alter --add-config producer_byte_rate=1000000,consumer_byte_rate=2000000");

        assertThat(configs.run("--entity-type clients --describe"))
                .contains("client-id 'loader'", "producer_byte_rate=1000000", "consumer_byte_rate=2000000");
    }

    @Test
    void consoleConsumerPrintsWhatConsoleProducerRead() {
        String lines = "colour:blue\tone\tfirst\ncolour:grün\ttwo\tsecond line\n";

        tool(KafkaTools.CONSOLE_PRODUCER)
                .run("--topic console --reader-property parse.key=true --reader-property parse.headers=true", lines);
        String printed = tool(KafkaTools.CONSOLE_CONSUMER)
                .run("--topic console --from-beginning --max-messages 2"
                        + " --formatter-property print.key=true --formatter-property print.headers=true");

        assertThat(printed).isEqualTo(lines);
    }

    @Test
    void liveGroupIsListedAndDescribed() {
        var topic = WireTopic.create(wire, 1);
        topic.append(0, WireTopic.batchOf("a", "b", "c"));
        try (var consumer = readerAtOffset1(topic, "live", "classic")) {
            String member = consumer.groupMetadata().memberId() + " /127.0.0.1 reader";

            assertThat(groups.rows("--list --state")).contains("live Stable");
            assertThat(groups.rows("--describe --group live")).contains("live " + topic.name() + " 0 1 3 2 " + member);
            assertThat(groups.rows("--describe --group live --members")).contains("live " + member + " 1");
            assertThat(groups.rows("--describe --group live --state"))
                    .anyMatch(row -> row.startsWith("live " + broker.bootstrap()) && row.endsWith("range Stable 1"));
        }
    }

    @Test
    void serverAssignedGroupIsListedAndDescribedWithItsEpochs() {
        var topic = WireTopic.create(wire, 1);
        topic.append(0, WireTopic.batchOf("a", "b", "c"));
        try (var consumer = readerAtOffset1(topic, "assigned", "consumer")) {
            String member = "assigned " + consumer.groupMetadata().memberId() + " /127.0.0.1 reader";
            String share = consumer.groupMetadata().generationId() + " " + topic.name() + ":0";

            assertThat(groups.rows("--list --type consumer --state")).contains("assigned Consumer Stable");
            assertThat(groups.rows("--describe --group assigned"))
                    .anyMatch(row -> row.startsWith("assigned " + topic.name() + " 0 1 3 2 "));
            assertThat(groups.rows("--describe --group assigned --members --verbose"))
                    .contains(member + " 1 " + share + " " + share);
        }
    }

    private static KafkaConsumer<String, String> readerAtOffset1(WireTopic topic, String group, String protocol) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrap(),
                "group.id",
                group,
                "group.protocol",
                protocol,
                "client.id",
                "reader",
                "enable.auto.commit",
                false);
        var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(topic.name()));
        eventually("an assignment").until(() -> {
            consumer.poll(Duration.ofMillis(50));
            return !consumer.assignment().isEmpty();
        });
        consumer.commitSync(Map.of(new TopicPartition(topic.name(), 0), new OffsetAndMetadata(1)));
        return consumer;
    }

    @Test
    void idleGroupsOffsetsAreResetAndDeletedAndThenTheGroup() throws Exception {
        var topic = WireTopic.create(wire, 2);
        topic.append(0, WireTopic.batchOf("a", "b", "c"));
        topic.append(1, WireTopic.batchOf("d"));
        var first = new TopicPartition(topic.name(), 0);
        var second = new TopicPartition(topic.name(), 1);

        groups.run("--group idle --reset-offsets --to-latest --execute --topic " + topic.name());
        assertThat(offsetsOf("idle")).isEqualTo(Map.of(first, 3L, second, 1L));

        groups.run("--group idle --delete-offsets --topic " + topic.name() + ":0");
        assertThat(offsetsOf("idle")).isEqualTo(Map.of(second, 1L));

        assertThat(groups.run("--group idle --delete")).contains("successful");
        assertThat(admin.listGroups().all().get())
                .extracting(GroupListing::groupId)
                .doesNotContain("idle");
    }

    @Test
    void deletedRecordsMoveTheEarliestOffset(@TempDir Path directory) throws IOException {
        var topic = WireTopic.create(wire, 1);
        topic.append(0, WireTopic.batchOf("a", "b", "c"));
        Path plan = Files.writeString(
                directory.resolve("plan.json"),
                "{\"version\":1,\"partitions\":[{\"topic\":\"%s\",\"partition\":0,\"offset\":2}]}"
                        .formatted(topic.name()));
        Tool getOffsets = tool("org.apache.kafka.tools.GetOffsetShell");

        assertThat(tool("org.apache.kafka.tools.DeleteRecordsCommand").run("--offset-json-file " + plan))
                .contains("low_watermark: 2");

        assertThat(getOffsets.rows("--time earliest --topic " + topic.name())).containsExactly(topic.name() + ":0:2");
        assertThat(getOffsets.rows("--time latest --topic " + topic.name())).containsExactly(topic.name() + ":0:3");
    }

    @Test
    void logDirsShowsAPartitionsSize() {
        var topic = WireTopic.create(wire, 1);
        topic.append(0, WireTopic.batchOf("a", "b", "c"));

        String json = tool("org.apache.kafka.tools.LogDirsCommand").run("--describe --topic-list " + topic.name());

        assertThat(json)
                .contains("\"partition\":\"" + topic.name() + "-0\"", "\"error\":null")
                .containsPattern("\"size\":[1-9]");
    }

    @Test
    void brokerApiVersionsListsWhatIsServed() {
        assertThat(tool("org.apache.kafka.tools.BrokerApiVersionsCommand").run(""))
                .contains(broker.bootstrap())
                .containsPattern("Produce\\(0\\): 0 to \\d+ \\[usable")
                .containsPattern("Fetch\\(1\\): 4 to \\d+ \\[usable");
    }

    @Test
    void clusterToolPrintsTheClusterId() throws Exception {
        assertThat(tool("org.apache.kafka.tools.ClusterTool").rows("cluster-id"))
                .containsExactly(
                        "Cluster ID: " + admin.describeCluster().clusterId().get());
    }

    private static Tool tool(String mainClass) {
        return new Tool(broker, mainClass);
    }

    private int brokerId() throws Exception {
        return admin.describeCluster().nodes().get().iterator().next().id();
    }

    private Map<TopicPartition, Long> offsetsOf(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }
}
