package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("heavy")
class DamagedReplicaTest {
    private static final String TOPIC = "orders";

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    private final History history = new History(List.of(TOPIC), 1);

    @Test
    void aReplicaWithFlippedBytesIsRefilled() throws Exception {
        HeadraceBroker victim = nodes.node(0);
        Uuid topicId = nodes.createTopic(TOPIC, victim, nodes.node(1), nodes.node(2));
        write(1, 3_000);
        assertThat(victim.stop()).isZero();
        flipBytesInLargestSegment(victim, topicId);
        assertThat(victim.verifyStorage().exitCode()).isOne();

        victim.restart();
        // Old batches are checked when they are read, and only the leader is read.
        nodes.awaitLeader(victim, TOPIC);
        history.checkAgainstLeaders(nodes.clientSettings());
        assertThat(victim.log()).contains("is damaged");

        write(2, 100);
        nodes.awaitLeader(victim, TOPIC);
        Health.awaitWhole(nodes.cluster());
        history.checkAgainstLeaders(nodes.clientSettings());
        var lastView = Health.viewOf(victim);
        assertThat(Rest.replicasOn(victim, lastView))
                .containsKeys(history.partitions().get(0));
        assertThat(victim.stop()).isZero();
        Remains.checkFiles(victim, history, lastView);
        history.anomalies().requireNone();
    }

    private void write(int writer, int count) {
        try (var writers =
                new Writers(nodes.clientSettings(), Writers.PERSISTENT, history, writer, Duration.ofMillis(1))) {
            writers.awaitAcks(count);
            writers.finish();
        }
    }

    private static void flipBytesInLargestSegment(HeadraceBroker node, Uuid topicId) throws IOException {
        Path segment;
        try (Stream<Path> files = Files.walk(node.dataDirectory())) {
            segment = files.filter(file -> file.toString().endsWith(".log"))
                    .filter(file -> file.getFileName().toString().startsWith(topicId.toString()))
                    .max(Comparator.comparingLong(file -> file.toFile().length()))
                    .orElseThrow();
        }
        byte[] bytes = Files.readAllBytes(segment);
        for (int i = 0; i < 16; i++) {
            bytes[bytes.length / 2 + i] ^= 0x55;
        }
        Files.write(segment, bytes);
    }
}
