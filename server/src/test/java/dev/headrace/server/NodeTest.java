package dev.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Endpoint;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeTest {
    @TempDir
    Path directory;

    private NodeConfig.Builder config() {
        return NodeConfig.builder().dataDir(directory.resolve("data")).port(0);
    }

    private static List<String> readAndCommit(TestNode node, int count) {
        List<String> values = new ArrayList<>();
        try (var consumer = node.consumer(Map.of("group.id", "readers"))) {
            consumer.subscribe(List.of("orders"));
            while (values.size() < count) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
            }
            consumer.commitSync();
        }
        return values;
    }

    @Test
    void aGroupResumesAfterARestart() throws Exception {
        try (var node = TestNode.start(directory);
                var producer = node.producer(Map.of())) {
            producer.send(new ProducerRecord<>("orders", "first")).get();
            assertThat(readAndCommit(node, 1)).containsExactly("first");

            node.restart();
            producer.send(new ProducerRecord<>("orders", "second")).get();

            assertThat(readAndCommit(node, 1)).containsExactly("second");
        }
    }

    @Test
    void aBusyPortStopsTheStartBeforeAnythingIsWritten() throws Exception {
        try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            NodeConfig config = config().peerPort(busy.getLocalPort()).build();

            assertThatThrownBy(() -> Node.start(config))
                    .isInstanceOf(StartupException.class)
                    .hasMessage("Cannot listen on 127.0.0.1:" + busy.getLocalPort() + ": Address already in use."
                            + " Stop the program that uses the port, or choose another --peer-port");
            assertThat(config.dataDir()).doesNotExist();
        }
    }

    @Test
    void aFailedStartAndAStopLeaveNoThreadOrLock() throws Exception {
        Set<Thread> ofOtherTests = Thread.getAllStackTraces().keySet();
        try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() ->
                            Node.start(config().raftPort(busy.getLocalPort()).build()))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("--raft-port");
        }
        Node.start(config().build()).close();

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !ofOtherTests.contains(thread))
                        .extracting(Thread::getName)
                        .noneMatch(name -> name.startsWith("headrace-")));
    }

    @Test
    void mistakenOptionsAreNamedWithTheirRemedy() {
        assertThatThrownBy(config().bind("0.0.0.0")::build).hasMessageContaining("--insecure");
        assertThatThrownBy(config().port(65_000)::build).hasMessageContaining("give --peer-port");
        assertThatThrownBy(config().port(9000).opsPort(10_000)::build)
                .hasMessageContaining("--peer-port and --ops-port are both 10000");
        assertThatThrownBy(config().advertise(new Endpoint("0.0.0.0", 0))::build)
                .hasMessageContaining("--advertise");
        assertThatThrownBy(config().set("journal.byte", "1")::build).hasMessageContaining("did you mean journal.bytes");
        assertThatThrownBy(config().set("num.partitions", "many")::build).hasMessageContaining("'many'");
    }
}
