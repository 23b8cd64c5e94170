package dev.headrace.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("packages")
class EmbeddedHeadraceTest {
    private final Set<Thread> before = Thread.getAllStackTraces().keySet();

    /** The clients of these tests are closed, and end their own. */
    @AfterEach
    void noThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .extracting(Thread::getName)
                .allMatch(name -> name.matches(
                        "CompletableFutureDelayScheduler|ForkJoinPool.commonPool.*|junit-.*|Keep-Alive-Timer"));
    }

    @Test
    void oneNodeKeepsItsPortAndRecordsAcrossARestartAndLeavesNoFile() throws Exception {
        EmbeddedNode node;
        try (var broker = EmbeddedHeadrace.start()) {
            node = broker.node(1);
            produce(broker, "first");
            node.restart();
            produce(broker, "second");

            assertThat(consume(broker, 2)).containsExactly("first", "second");
            assertThat(node.dataDirectory()).isNotEmptyDirectory();
        }
        assertThat(node.dataDirectory().getParent()).doesNotExist();
        assertThatThrownBy(node::start).hasMessageContaining("closed");
    }

    @Test
    void threeNodesServeWithOneStoppedAndComeBackTogether() throws Exception {
        try (var broker = EmbeddedHeadrace.builder().nodes(3).start()) {
            try (var admin = Admin.create(client(broker))) {
                for (Node known : admin.describeCluster().nodes().get()) {
                    assertThat(broker.node(known.id()).address()).isEqualTo(known.host() + ":" + known.port());
                }
                admin.createTopics(List.of(new NewTopic("orders", 1, (short) 3)))
                        .all()
                        .get();
            }
            broker.node(1).stop();
            assertThat(broker.nodes()).extracting(EmbeddedNode::isRunning).containsExactly(false, true, true);
            produce(broker, "with two");

            broker.stopNodes();
            Thread.currentThread().interrupt();
            assertThatThrownBy(broker.node(1)::start).hasMessageContaining("Interrupted");
            assertThat(Thread.interrupted()).isTrue();
            broker.startNodes();

            assertThat(consume(broker, 1)).containsExactly("with two");
        }
    }

    @Test
    void aTakenPortIsNamedAndTheNodesThatWaitedForThatOneAreUndone() throws IOException {
        List<String> files = temporaryFiles();
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var builder = EmbeddedHeadrace.builder().ports(0, taken.getLocalPort());

            assertThatThrownBy(builder::start)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("node 2", ":" + taken.getLocalPort(), "in use");
        }
        assertThat(temporaryFiles()).isEqualTo(files);
    }

    @Test
    void aChosenPortIsUsed() throws IOException {
        try (var ports = new FreePorts(List.of())) {
            int port = ports.take();
            try (var broker = EmbeddedHeadrace.builder().ports(port).start()) {
                assertThat(broker.bootstrapServers()).isEqualTo("127.0.0.1:" + port);
                assertThat(broker.httpUri().resolve("readyz").toURL().openStream())
                        .hasContent("ok");
            }
        }
    }

    @Test
    void aStartThatTakesTooLongIsUndone() {
        var builder = EmbeddedHeadrace.builder().nodes(2).startTimeout(Duration.ofMillis(1));

        assertThatThrownBy(builder::start).hasMessageContainingAll("Not ready after 1 ms", "startTimeout");
    }

    @Test
    void mistakesAreRefusedWithTheirRemedy() {
        assertThatThrownBy(EmbeddedHeadrace.builder().set("num.partition", "3")::start)
                .hasMessageContaining("num.partitions");
        assertThatThrownBy(EmbeddedHeadrace.builder().nodes(3).ports(0)::start)
                .hasMessageContaining("one port for each node");
        assertThatThrownBy(() -> EmbeddedHeadrace.builder().ports(9092, 9092)).hasMessageContaining("its own");
        assertThatThrownBy(() -> EmbeddedHeadrace.builder().nodes(0)).hasMessageContaining("Give 1 to 32");
    }

    private static List<String> temporaryFiles() {
        return List.of(Path.of(System.getProperty("java.io.tmpdir"))
                .toFile()
                .list((parent, name) -> name.matches("headrace-\\d+.*")));
    }

    private static Map<String, Object> client(EmbeddedHeadrace broker) {
        return Map.of(
                "bootstrap.servers", broker.bootstrapServers(), "group.id", "test", "auto.offset.reset", "earliest");
    }

    private static void produce(EmbeddedHeadrace broker, String value) throws Exception {
        try (var producer = new KafkaProducer<>(client(broker), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("orders", value)).get();
        }
    }

    private static List<String> consume(EmbeddedHeadrace broker, int count) {
        try (var consumer = new KafkaConsumer<>(client(broker), new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("orders"));
            List<String> values = new ArrayList<>();
            while (values.size() < count) {
                consumer.poll(Duration.ofMillis(100)).forEach(each -> values.add(each.value()));
            }
            return values;
        }
    }
}
