package dev.headrace.systemtests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Reader;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Topics;
import dev.headrace.systemtests.load.Writers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("heavy")
class ClientsCarryOnTest {
    private static final Duration WRITER_PAUSE = Duration.ofMillis(20);

    @RegisterExtension
    final ThreeNodes nodes = new ThreeNodes();

    private final History history = new History(Topics.OF_EACH_KIND, 3);

    @BeforeEach
    void createTopics() throws Exception {
        Topics.create(nodes.clientSettings(), history, 3);
    }

    @Test
    void aRollingRestartFailsNoSendOfADefaultProducer() {
        try (var writers = new Writers(nodes.clientSettings(), Map.of(), history, 1, WRITER_PAUSE)) {
            for (HeadraceBroker node : nodes.cluster().nodes()) {
                writers.awaitAcks(50);
                assertThat(node.stop()).isZero();
                assertNothingIsLedBy(node);
                writers.awaitAcks(50);
                node.restart();
                Health.awaitWhole(nodes.cluster());
            }
            writers.finish();
        }
        assertNoAnomaly();
    }

    @Test
    void membersCarryOnWithoutARebalanceWhenTheirCoordinatorIsKilled() throws Exception {
        try (var writers = new Writers(nodes.clientSettings(), Writers.PERSISTENT, history, 1, WRITER_PAUSE);
                var first = new Reader(nodes.clientSettings(), history);
                var second = new Reader(nodes.clientSettings(), history)) {
            await().atMost(Processes.PATIENCE)
                    .until(() -> first.generation() > 0 && first.generation() == second.generation());
            List<Integer> assignments = List.of(first.assignments(), second.assignments());
            ConsumerGroupDescription before = describeGroup();

            nodes.cluster().processOf(before.coordinator()).kill();
            // Each commit follows a pause, so this many span several heartbeats.
            first.awaitCommits(40);
            second.awaitCommits(5);

            ConsumerGroupDescription after = describeGroup();
            assertThat(after.coordinator()).isNotEqualTo(before.coordinator());
            assertThat(after.groupState()).isEqualTo(GroupState.STABLE);
            assertThat(after.members()).hasSize(2).containsExactlyInAnyOrderElementsOf(before.members());
            assertThat(List.of(first.assignments(), second.assignments())).isEqualTo(assignments);
            writers.finish();
        }
        assertNoAnomaly();
    }

    /** The hand-over precedes the exit, so the controller's view has it with no waiting. Another's may lag. */
    private void assertNothingIsLedBy(HeadraceBroker stopped) {
        assertThat(nodes.cluster().nodes())
                .filteredOn(HeadraceBroker::isRunning)
                .anySatisfy(node -> assertThat(Health.viewOf(node).topics().valuesList())
                        .flatMap(topic -> topic.partitions())
                        .noneMatch(partition -> partition.leaderId() == nodes.idOf(stopped)));
    }

    private ConsumerGroupDescription describeGroup() throws Exception {
        return nodes.admin()
                .describeConsumerGroups(List.of(Reader.GROUP))
                .all()
                .get()
                .get(Reader.GROUP);
    }

    private void assertNoAnomaly() {
        history.checkAgainstLeaders(nodes.clientSettings());
        Remains.checkLogLines(nodes.cluster().logLines(), history.anomalies());
        history.anomalies().requireNone();
    }
}
