package dev.headrace.server.steering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.server.TestCluster;
import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListConfigResourcesOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stock Java clients against a real node, while an operator steers them. */
class SteeringTest {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private static TestNode node;
    private static Admin admin;
    private static KafkaProducer<String, String> producer;

    /** Of both the group and its topic, which has two partitions. */
    private final String name = "orders" + NAMES.incrementAndGet();

    private final GroupCalls group = new GroupCalls(node.port(), name);
    private final Readers readers = new Readers(node::consumer);

    enum Kind {
        EAGER,
        COOPERATIVE,
        STATIC,
        SERVER_ASSIGNED;

        /** One member commits all the time. The other does so only as it rejoins, so it has an old position to offer. */
        Map<String, String> settings(int member) {
            var settings = new HashMap<>(Map.of("auto.commit.interval.ms", member == 0 ? "10" : "3600000"));
            switch (this) {
                case EAGER -> {}
                case COOPERATIVE ->
                    settings.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
                case STATIC -> settings.put("group.instance.id", "instance" + member);
                case SERVER_ASSIGNED -> settings.put("group.protocol", "consumer");
            }
            return settings;
        }
    }

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(
                directory,
                Map.of(
                        "offsets.topic.num.partitions", "2",
                        "group.consumer.heartbeat.interval.ms", "100",
                        "group.initial.rebalance.delay.ms", "0"));
        admin = node.admin();
        producer = node.producer(Map.of("linger.ms", "0"));
    }

    @AfterAll
    static void stop() {
        producer.close();
        admin.close();
        node.close();
    }

    @BeforeEach
    void createTopic() throws Exception {
        create(name);
    }

    @AfterEach
    void closeReaders() {
        readers.close();
    }

    @ParameterizedTest
    @EnumSource
    void aRunningGroupIsMovedPausedMovedAgainAndResumed(Kind kind) throws Exception {
        readers.join(name, kind.settings(0), name);
        readers.join(name, kind.settings(1), name);
        readers.awaitShares(1, 1);
        send(name, "a");
        send(name, "b");
        readers.pollUntil(() -> assertThat(readers.values).hasSize(4));

        readers.values.clear();
        readers.awaitRejoinAfter(() -> group.post("seek", "{'to': 'offset', 'offset': 1}"));
        readers.awaitShares(1, 1);
        readers.pollUntil(() -> assertThat(readers.values).contains("b0", "b1"));
        assertThat(readers.values).doesNotContain("a0", "a1");

        readers.awaitFetches();
        readers.values.clear();
        assertThat(group.post("pause", "{}").get("confirmed").asBoolean()).isTrue();
        send(name, "c");
        readers.awaitFetches();
        readers.awaitRejoinAfter(() -> group.post("seek", "{'to': 'earliest'}"));
        readers.awaitShares(1, 1);
        readers.awaitFetches();
        readers.all.forEach(consumer -> consumer.commitSync());
        assertThat(readers.values).isEmpty();
        assertThat(committed()).as("nobody commits its old position").containsExactly(0L, 0L);

        group.post("resume", "{}");
        readers.pollUntil(
                () -> assertThat(readers.values).containsExactlyInAnyOrder("a0", "a1", "b0", "b1", "c0", "c1"));
    }

    @Test
    void theCommitOfABatchFromBeforeASeekDoesNotUndoIt() throws Exception {
        send(name, "a");
        var consumer = readers.join(name, Map.of("group.protocol", "consumer", "enable.auto.commit", "false"), name);
        readers.pollUntil(() -> assertThat(readers.values).hasSize(2));
        int epoch = consumer.groupMetadata().generationId();

        group.post("seek", "{'to': 'earliest'}");
        await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .until(() -> consumer.groupMetadata().generationId() > epoch);

        assertThatThrownBy(() -> consumer.commitSync(Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(1))))
                .isInstanceOf(CommitFailedException.class);
        readers.pollUntil(() -> assertThat(readers.values).hasSize(4));
        consumer.commitSync();
        assertThat(committed()).containsExactly(1L, 1L);
    }

    @Test
    void aPauseOfOneTopicThatPrecedesItsGroupSparesOtherTopicsAndGroups() throws Exception {
        String other = create(name + "-other");
        send(name, "paused");
        send(other, "other");
        group.post("pause", "{'topics': ['" + name + "']}");
        try (var strangers = new Readers(node::consumer)) {
            readers.join(name, Map.of(), name, other);
            strangers.join(name + "-strangers", Map.of(), name);

            strangers.pollUntil(() -> assertThat(strangers.values).hasSize(2));
            readers.awaitFetches();
            assertThat(readers.values).containsExactlyInAnyOrder("other0", "other1");
        }
        group.post("resume", "{'topics': ['" + name + "']}");
        readers.pollUntil(() -> assertThat(readers.values).hasSize(4));
    }

    @Test
    void groupsThatCannotBeToldApartAreNeverPausedByMistake() throws Exception {
        Map<String, String> alike = Map.of("client.id", "app");
        readers.join(name, alike, name);
        readers.awaitShares(2);
        group.post("pause", "{}");
        send(name, "a");

        try (var twins = new Readers(node::consumer)) {
            twins.join(name + "-twin", alike, name);
            twins.pollUntil(() -> assertThat(twins.values).hasSize(2));
            assertThat(group.describe().get("indistinguishableFrom").findValuesAsText("group"))
                    .containsExactly(name + "-twin");
            group.post("resume", "{}");

            JsonNode refusal = group.call("POST", "/pause", "{}");

            assertThat(refusal.path("code").asText()).isEqualTo("INDISTINGUISHABLE_GROUPS");
            assertThat(refusal.get("detail").asText()).contains(name + "-twin", "distinct client ids");
            assertThat(group.describe().findValue("wholeGroup").asBoolean()).isFalse();
        }
        group.post("pause", "{}");
    }

    @Test
    void aClaimedGroupIsPausedAtTheLeaderAndMovedByOrder() throws Exception {
        send(name, "a");
        group.succeed("PUT", "/members/worker", "{'topics': [{'name': '" + name + "'}], 'sessionTimeoutMs': 300000}");
        group.post("pause", "{}");
        long token = group.succeed("PUT", "/claims/" + name + "/0", "{'member': 'worker'}")
                .get("token")
                .asLong();
        var consumer = node.consumer(Map.of("client.id", "worker", "fetch.max.wait.ms", "20"));
        readers.all.add(consumer);
        consumer.assign(List.of(new TopicPartition(name, 0)));
        readers.awaitFetches();
        assertThat(readers.values).isEmpty();

        group.post("seek", "{'to': 'latest'}");

        assertThat(group.post("members/worker/heartbeat", "{}").get("orders").findValuesAsText("type"))
                .containsExactlyInAnyOrder("pause", "seek");
        String stale = "{'member': 'worker', 'offset': 0, 'token': " + token + "}";
        assertThat(group.call("POST", "/claims/" + name + "/0/commit", stale)
                        .path("code")
                        .asText())
                .isEqualTo("STALE_TOKEN");
        assertThat(group.describe().findValue("kind").asText()).isEqualTo("claimed");
        assertThat(group.call("DELETE", "", "").path("code").asText()).isEqualTo("NON_EMPTY_GROUP");
        group.succeed("DELETE", "/members/worker", "");
        assertThat(group.succeed("DELETE", "?dryRun", "").get("offsets").asInt())
                .isEqualTo(2);
        assertThat(group.describe().findValue("wholeGroup").asBoolean()).isTrue();
        group.succeed("DELETE", "", "");
        assertThat(group.call("GET", "", "").path("code").asText()).isEqualTo("GROUP_ID_NOT_FOUND");
    }

    @ParameterizedTest
    @EnumSource(names = {"EAGER", "SERVER_ASSIGNED"})
    void aPolicyWaitsForMembersAndKeepsTopicsAway(Kind kind) throws Exception {
        String secret = create(name + "-secret");
        group.post("policy", "{'minMembers': 2}");
        var first = readers.join(name, kind.settings(0), name, secret);
        readers.pollUntil(
                () -> assertThat(group.describe().findValue("state").asText()).isEqualTo("Stable"));
        assertThat(group.describe().get("partitions")).isEmpty();
        readers.join(name, kind.settings(1), name, secret);
        readers.awaitShares(2, 2);

        group.post("policy", "{'allowedTopics': ['" + name + "']}");

        readers.awaitShares(1, 1);
        assertThat(first.assignment()).map(TopicPartition::topic).containsExactly(name);
        try (var intruders = new Readers(node::consumer)) {
            intruders.join(name, kind.settings(2), secret);
            assertThatThrownBy(() -> intruders.awaitShares(2))
                    .hasMessageContaining(kind == Kind.EAGER ? "configured policy" : "Topic authorization failed");
        }
    }

    @Test
    void aTopicCanRefuseWritesAndReads() throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        send(name, "before");
        set(topic, "accept.writes", "false");
        assertThatThrownBy(() -> send(name, "refused"))
                .hasCauseInstanceOf(PolicyViolationException.class)
                .hasMessageContaining("accept.writes=false");
        set(topic, "accept.writes", "true");
        set(topic, "accept.reads", "false");
        send(name, "after");

        readers.join(name, Map.of(), name);
        assertThatThrownBy(
                        () -> readers.pollUntil(() -> assertThat(readers.values).isNotEmpty()))
                .isInstanceOf(TopicAuthorizationException.class)
                .hasMessageContaining(name);
        readers.close();
        set(topic, "accept.reads", "true");

        readers.join(name, Map.of(), name);
        readers.pollUntil(
                () -> assertThat(readers.values).containsExactlyInAnyOrder("before0", "before1", "after0", "after1"));
        assertThatThrownBy(() -> set(
                        new ConfigResource(ConfigResource.Type.TOPIC, "__consumer_offsets"), "accept.reads", "false"))
                .hasMessageContaining("internal topic");
    }

    @Test
    void aGroupsOwnSettingIsHonouredOrRefused() throws Exception {
        var resource = new ConfigResource(ConfigResource.Type.GROUP, name);
        set(resource, "consumer.session.timeout.ms", "50000");

        for (var wrong : Map.of(
                        "consumer.session.timeout.ms", "1000",
                        "consumer.assignor.offload.enable", "false",
                        "share.auto.offset.reset", "earliest")
                .entrySet()) {
            assertThatThrownBy(() -> set(resource, wrong.getKey(), wrong.getValue()))
                    .hasCauseInstanceOf(InvalidConfigurationException.class)
                    .hasMessageContaining(wrong.getKey());
        }
        Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
        assertThat(config.get("consumer.session.timeout.ms"))
                .returns("50000", ConfigEntry::value)
                .returns(ConfigEntry.ConfigSource.DYNAMIC_GROUP_CONFIG, ConfigEntry::source);
        assertThat(config.get("consumer.heartbeat.interval.ms").value()).isEqualTo("100");
        assertThat(admin.listConfigResources(Set.of(ConfigResource.Type.GROUP), new ListConfigResourcesOptions())
                        .all()
                        .get())
                .containsExactly(resource);
    }

    @Test
    void aBodyThatCouldBeMisreadIsRefused() {
        for (String body : List.of(
                "{'to': 'offset'}",
                "{'to': 'latest', 'offset': 1}",
                "{'to': 'time', 'timeMs': -2}",
                "{'to': 'latest', 'topics': []}")) {
            assertThat(group.call("POST", "/seek", body).path("status").asInt())
                    .as(body)
                    .isEqualTo(400);
        }
    }

    private static String create(String topic) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all().get();
        return topic;
    }

    private static void send(String topic, String value) throws Exception {
        for (int partition = 0; partition < 2; partition++) {
            producer.send(new ProducerRecord<>(topic, partition, null, value + partition))
                    .get();
        }
    }

    private static void set(ConfigResource resource, String setting, String value) throws Exception {
        Collection<AlterConfigOp> edit =
                List.of(new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET));
        admin.incrementalAlterConfigs(Map.of(resource, edit)).all().get();
    }

    private List<Long> committed() throws Exception {
        return admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get().values().stream()
                .map(OffsetAndMetadata::offset)
                .toList();
    }
}
