package dev.headrace.systemtests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.client.ClaimedConsumer;
import dev.headrace.client.FlowRule;
import dev.headrace.client.JoinOptions;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("heavy")
class FlowRuleTest {
    private static final String RULE = "/api/v1/flow-rules/slow";
    private static final int BATCHES = 4;

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    private final List<String> read = new ArrayList<>();

    @Test
    void aClaimedGroupHearsItsRuleAndIsHeldBackOnEveryLeaderAndThroughAView() throws Exception {
        nodes.createTopic("plain", nodes.node(0));
        nodes.createTopic("tagged", nodes.node(1));
        fill("plain", "tagged");
        call(
                "PUT",
                RULE,
                "{'scope': {'group': 'billing'}, 'conditions': {'lagOverBytes': 0}, 'effects': {'bytesPerSecond': 1}}");
        call(
                "PUT",
                "/api/v1/flow-rules/calm",
                "{'scope': {'topic': 'plain'}, 'conditions': {'window': {'from': '22:00', 'to': '06:00', 'zone': 'UTC'}},"
                        + " 'effects': {'pauseMs': 1, 'idle': {'afterFetches': 3, 'pauseMs': 2}, 'lowPriority': true}}");
        var calm = new FlowRule(
                "calm",
                Optional.of("plain"),
                new FlowRule.Conditions(
                        OptionalLong.empty(),
                        OptionalLong.empty(),
                        Optional.of(new FlowRule.Window("22:00", "06:00", "UTC"))),
                new FlowRule.Effects(
                        OptionalLong.empty(), OptionalLong.of(1), Optional.of(new FlowRule.IdlePause(3, 2)), true));
        var settings = Map.of("bootstrap.servers", nodes.bootstrap(), "group.id", "billing");

        try (var member = new ClaimedConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            member.join(JoinOptions.topics("plain", "tagged").withTags("tagged", List.of("de")));
            member.claim(new TopicPartition("plain", 0), 0);
            member.claim(new TopicPartition("tagged", 0), 0);

            pollUntil(member, () -> {
                assertThat(read).containsExactlyInAnyOrder("plain", "tagged");
                assertThat(call("GET", "/api/v1/flow-rules", null))
                        .contains("'readers':2,'waitingRecords':" + 2 * (BATCHES - 1) + ",", "'complete':true");
            });
            assertThat(call("GET", "/api/v1/groups/billing/flow", null))
                    .contains(
                            "'topic':'plain','partition':0,'rule':'slow'",
                            "'topic':'tagged','partition':0,'rule':'slow'");
            assertThat(nodes.node(1).get("/metrics").body()).containsPattern("(?m)^headrace_flow_readers 1");
            assertThat(member.flowRules())
                    .containsExactly(
                            new FlowRule(
                                    "slow",
                                    Optional.empty(),
                                    new FlowRule.Conditions(OptionalLong.of(0), OptionalLong.empty(), Optional.empty()),
                                    new FlowRule.Effects(
                                            OptionalLong.of(1), OptionalLong.empty(), Optional.empty(), false)),
                            calm);

            call("POST", RULE + "/disable", "{}");

            pollUntil(member, () -> {
                assertThat(read).hasSize(2 * BATCHES);
                assertThat(member.flowRules()).containsExactly(calm);
            });
        }
    }

    /** At a byte a second, each batch takes longer than the test waits. */
    private void fill(String... topics) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", nodes.bootstrap());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < BATCHES * topics.length; i++) {
                var record = new ProducerRecord<String, String>(topics[i % topics.length], "x".repeat(1_000));
                record.headers().add("tag", "de".getBytes(UTF_8));
                producer.send(record).get();
            }
        }
    }

    private void pollUntil(ClaimedConsumer<String, String> member, ThrowingRunnable assertion) {
        await().atMost(Processes.PATIENCE).pollInSameThread().untilAsserted(() -> {
            member.poll(Duration.ofMillis(50)).forEach(record -> read.add(record.topic()));
            assertion.run();
        });
    }

    /** On the node that leads neither topic. JSON is written and returned with single quotes. */
    private String call(String method, String path, String json) {
        Http.Reply reply = nodes.node(2).send(method, path, json == null ? null : json.replace('\'', '"'));
        assertThat(reply.isOk()).as(reply.body()).isTrue();
        return reply.body().replace('"', '\'');
    }
}
