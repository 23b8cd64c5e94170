package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import dev.headrace.client.ClaimedConsumer;
import dev.headrace.client.JoinOptions;
import dev.headrace.client.JoinRefusedException;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Runs the examples of docs/client-library.md as they stand there. */
@Tag("installed-clients")
@DisabledIfSystemProperty(named = "broker", matches = "kafka")
class ClientLibraryPageTest {
    private static final String GROUP = "billing";
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private HeadraceBroker broker;
    private Admin admin;
    private Process example;

    @TempDir
    Path directory;

    @BeforeEach
    void startBroker() throws Exception {
        broker = HeadraceBroker.start(Map.of("offsets.topic.num.partitions", "1"));
        admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()));
        admin.createTopics(List.of(new NewTopic(ORDERS.topic(), 1, (short) 1)))
                .all()
                .get();
        send("order-1", "order-2");
        // The Python example does not retry, so the group's coordinator must be serving.
        committedOffset();
    }

    @AfterEach
    void stop() {
        if (example != null) {
            Processes.kill(example);
        }
        admin.close();
        broker.close();
    }

    @Test
    void theJavaExampleRunsWithKafkaClients4AndReadsNothingAfterBeingFrozenAndReplaced() throws Exception {
        checkJava(
                locationOf(KafkaProducer.class) + File.pathSeparator + locationOf(LoggerFactory.class),
                example("java", "Billing.java"));
        checkThatAFrozenExampleWakesToNothing();
    }

    @Test
    void theJavaExampleRunsWithKafkaClients3() throws Exception {
        checkJava(kafkaClients3(), example("java", "Billing.java"));
    }

    /** Its records are renamed, for which the two releases have different constructors. */
    @Test
    void theJavaExampleRunsWithTagsAndKafkaClients3() throws Exception {
        String topics = "JoinOptions.topics(\"orders\")";
        Path source = Path.of(example("java", "Billing.java"));
        assertThat(source).content().contains(topics);
        Files.writeString(
                source,
                Files.readString(source).replace(topics, topics + ".withTags(\"orders\", java.util.List.of(\"de\"))"));

        checkJava(kafkaClients3(), source.toString());
        assertThat(admin.listTopics(new ListTopicsOptions().listInternal(true))
                        .names()
                        .get())
                .anyMatch(name -> name.startsWith("__group_view-"));
    }

    private static String kafkaClients3() {
        return Checkout.root().resolve("system-tests/target/kafka-clients-3") + "/*";
    }

    @Test
    @EnabledIfSystemProperty(named = "interop.clients", matches = ".*confluent-kafka.*")
    void thePythonExampleRuns() throws Exception {
        String python = System.getProperty("interop.python");
        check(List.of(python, "-B", "-E", "-s", example("python", "billing.py"), broker.bootstrap(), "0"));
    }

    /** The class path has only what the page says is needed. */
    private void checkJava(String kafka, String source) throws Exception {
        String classPath = String.join(
                File.pathSeparator, locationOf(ClaimedConsumer.class), locationOf(JsonFactory.class), kafka);
        List<String> command = new ArrayList<>(List.of(Checkout.java().toString()));
        command.addAll(Processes.LIGHT_JVM);
        command.addAll(List.of("-cp", classPath, source, broker.bootstrap(), "0", "2"));
        check(command);
    }

    private void check(List<String> command) throws Exception {
        Path output = directory.resolve("output");
        Path log = directory.resolve("log");
        example = Processes.start(
                new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(log.toFile()));
        var patiently = eventually("the example has read and committed")
                .failFast(() ->
                        assertThat(example.isAlive()).as(Files.readString(log)).isTrue());

        patiently.until(() -> committedOffset() == 2);
        assertThat(Files.readAllLines(output)).containsExactly("order-1", "order-2");

        seekToStart();
        patiently.until(() -> Files.readAllLines(output).size() >= 4 && committedOffset() == 2);
        assertThat(Files.readAllLines(output)).containsExactly("order-1", "order-2", "order-1", "order-2");
    }

    /** The record answers the fetch that the example had waiting, so it lies in its socket when it wakes. */
    private void checkThatAFrozenExampleWakesToNothing() throws Exception {
        Processes.signal(example, "STOP");
        send("order-3");
        var settings =
                Map.of("bootstrap.servers", broker.bootstrap(), "group.id", GROUP, "session.timeout.ms", 120_000);
        try (var successor = new ClaimedConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            successor.join(JoinOptions.topics(ORDERS.topic()).withSlot(0, 2));
            assertThat(successor.claim(ORDERS).startOffset()).isEqualTo(2);

            Processes.signal(example, "CONT");
            eventually("the example finds its slot taken").until(() -> !example.isAlive());
        }
        assertThat(directory.resolve("log")).content().contains(JoinRefusedException.class.getName());
        assertThat(directory.resolve("output")).content().doesNotContain("order-3");
        assertThat(committedOffset()).isEqualTo(2);
    }

    private void send(String... values) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrap());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (String value : values) {
                var record = new ProducerRecord<String, String>(ORDERS.topic(), value);
                record.headers().add("tag", "de".getBytes(UTF_8));
                producer.send(record).get();
            }
        }
    }

    private void seekToStart() throws Exception {
        var request = HttpRequest.newBuilder(
                        URI.create("http://" + broker.bootstrap() + "/api/v1/groups/" + GROUP + "/seek"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"to\": \"earliest\"}"))
                .version(HttpClient.Version.HTTP_1_1);
        HttpResponse<String> reply =
                HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    }

    private long committedOffset() throws Exception {
        OffsetAndMetadata committed = admin.listConsumerGroupOffsets(GROUP)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(ORDERS);
        return committed == null ? -1 : committed.offset();
    }

    /** Writes the page's one block in this language to a file, and returns its path. */
    private String example(String language, String fileName) throws IOException {
        String page = Files.readString(Checkout.root().resolve("docs/client-library.md"));
        List<String> blocks = Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(blocks).hasSize(1);
        return Files.writeString(directory.resolve(fileName), blocks.get(0)).toString();
    }

    private static String locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }
}
