package dev.headrace.systemtests.cluster;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Real consumers in the rack of a follower (KIP-392). */
class RackReadingTest {
    private static final String TOPIC = "orders";
    private static final String VIEW = "even-orders";
    private static final int VALUE_BYTES = 50_000;

    @RegisterExtension
    final ThreeNodes nodes = ThreeNodes.inRacks();

    private HeadraceBroker leader;
    private HeadraceBroker near;
    private Producer<String, String> producer;
    private int sent;

    @BeforeEach
    void createTopic() throws Exception {
        leader = nodes.node(0);
        near = nodes.node(1);
        nodes.createTopic(TOPIC, leader, near, nodes.node(2));
        Map<String, Object> settings = Map.of("bootstrap.servers", leader.bootstrap());
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    @AfterEach
    void closeProducer() {
        producer.close(Duration.ZERO);
    }

    /** Sends two records, whose keys are their offsets. */
    private void send() throws Exception {
        for (String tag : List.of("e", "o")) {
            List<Header> headers = List.of(new RecordHeader("tag", new byte[] {(byte) tag.charAt(0)}));
            producer.send(new ProducerRecord<>(TOPIC, 0, Integer.toString(sent++), "x".repeat(VALUE_BYTES), headers))
                    .get();
        }
    }

    private void post(String path, String body) {
        Http.Reply reply = leader.post("/api/v1" + path, body);
        assertThat(reply.isOk()).as("%s", reply).isTrue();
    }

    @Test
    @Tag("heavy")
    void aJavaConsumerReadsInItsRackButForAPauseARuleAndTheFollowersDeath() throws Exception {
        post("/views", "{\"name\": \"" + VIEW + "\", \"source\": \"" + TOPIC + "\", \"tags\": [\"e\"]}");
        try (var member = new Member(TOPIC, 1);
                var viewer = new Member(VIEW, 2)) {
            member.readsNewRecordsFrom(near);
            viewer.readsNewRecordsFrom(near);

            post("/groups/" + TOPIC + "/pause", "{}");
            int before = member.keys.size();
            viewer.readsNewRecordsFrom(near);
            member.pollUntilReferredTo(leader);
            member.pollThroughFetches(2);
            assertThat(member.keys).hasSize(before);
            post("/groups/" + TOPIC + "/resume", "{}");
            member.readsNewRecordsFrom(near);

            leader.ask("flow", "set", "slow", "--group", TOPIC, "--limit", "10MB/s")
                    .requireSuccess();
            member.readsNewRecordsFrom(leader);
            leader.ask("flow", "disable", "slow").requireSuccess();
            member.readsNewRecordsFrom(near);

            near.kill();
            member.readsNewRecordsFrom(leader);
            near.restart();
            Health.awaitWhole(nodes.cluster());
            member.readsNewRecordsFrom(near);
            viewer.readsNewRecordsFrom(near);
        }
    }

    @Test
    @Tag("installed-clients")
    @EnabledIfSystemProperty(named = "interop.clients", matches = ".*kcat.*")
    @DisabledIfSystemProperty(named = "broker", matches = "kafka")
    void librdkafkaGoesToItsRackAndBackToTheLeaderWithoutAnError(@TempDir Path directory) throws Exception {
        Path records = directory.resolve("records");
        Path log = directory.resolve("log");
        var command = new ProcessBuilder("kcat", "-CJu", "-b", nodes.bootstrap(), "-t", TOPIC, "-o", "beginning");
        command.command().addAll(List.of("-X", "client.rack=" + near.rack(), "-X", "auto.offset.reset=error"));
        Process kcat = Processes.start(command.redirectOutput(records.toFile()).redirectError(log.toFile()));
        try {
            awaitKcatOn(near, records);
            leader.ask("cluster", "set", "replica.selector.class=").requireSuccess();
            awaitKcatOn(leader, records);
        } finally {
            Processes.kill(kcat);
        }
        assertThat(printed(records).stream().map(record -> record.get("key").asInt()))
                .containsExactlyElementsOf(IntStream.range(0, sent).boxed().toList());
        assertThat(Files.readString(log)).doesNotContain("ERROR");
    }

    private void awaitKcatOn(HeadraceBroker node, Path records) {
        eventually("a record from " + node).until(() -> {
            send();
            eventually("kcat reads on").until(() -> printed(records).size() >= sent);
            return printed(records).get(sent - 1).get("broker").asInt() == nodes.idOf(node);
        });
    }

    private static List<JsonNode> printed(Path records) throws IOException {
        String text = Files.readString(records);
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(text.substring(0, text.lastIndexOf('\n') + 1))
                .readAll();
    }

    /** The only member of a group that is named after its topic. */
    private final class Member implements AutoCloseable {
        private final KafkaConsumer<String, String> consumer;
        private final int stride;
        private final List<Integer> keys = new ArrayList<>();

        /** The topic shows every {@code stride}th record. */
        Member(String topic, int stride) {
            this.stride = stride;
            Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", nodes.bootstrap()));
            settings.putAll(Map.of("group.id", topic, "client.id", topic, "client.rack", near.rack()));
            settings.putAll(Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed"));
            settings.putAll(Map.of("fetch.max.wait.ms", 100, "enable.auto.commit", false));
            consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
            consumer.subscribe(List.of(topic));
        }

        private void poll() {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> keys.add(Integer.parseInt(record.key())));
        }

        /** It has then had each record once and in order, and the last of them over its connection to that node. */
        void readsNewRecordsFrom(HeadraceBroker node) {
            eventually("records from " + node).until(() -> {
                catchUp();
                double before = bytesFrom(node);
                send();
                catchUp();
                return bytesFrom(node) - before >= VALUE_BYTES;
            });
        }

        private void catchUp() {
            eventually("the consumer reads on").until(() -> {
                poll();
                return keys.size() >= sent / stride;
            });
            assertThat(keys)
                    .isEqualTo(IntStream.range(0, sent / stride)
                            .mapToObj(index -> index * stride)
                            .toList());
        }

        void pollUntilReferredTo(HeadraceBroker node) {
            eventually("a referral to " + node).until(() -> {
                poll();
                return metric("preferred-read-replica", Map.of()) == nodes.idOf(node);
            });
        }

        void pollThroughFetches(int count) {
            double goal = metric("fetch-total", Map.of()) + count;
            eventually("further fetches").until(() -> {
                poll();
                return metric("fetch-total", Map.of()) >= goal;
            });
        }

        private double bytesFrom(HeadraceBroker node) {
            return metric("incoming-byte-total", Map.of("node-id", "node-" + nodes.idOf(node)));
        }

        /** The highest of that name with those tags, or 0. */
        private double metric(String name, Map<String, String> tags) {
            return consumer.metrics().values().stream()
                    .filter(metric -> metric.metricName().name().equals(name))
                    .filter(metric -> metric.metricName().tags().entrySet().containsAll(tags.entrySet()))
                    .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue())
                    .max()
                    .orElse(0);
        }

        @Override
        public void close() {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
