package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Topics;
import dev.headrace.systemtests.load.Writers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A killed process leaves its page cache behind, so here page-cache topics must lose nothing either. */
@Tag("heavy")
class KillUnderLoadTest {
    /** For a longer run: {@code -Dkills=50}. */
    private static final int KILLS = Integer.getInteger("kills", 5);

    private final History history = new History(Topics.OF_EACH_KIND, 2);

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void everythingAcknowledgedIsKeptOnceAndInOrder() throws Exception {
        try (var broker = HeadraceBroker.start(Topics.BUSY_STORAGE)) {
            Topics.create(broker.clientSettings(), history, 1);
            try (var writers =
                    new Writers(broker.clientSettings(), Writers.PERSISTENT, history, 1, Duration.ofMillis(1))) {
                Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
                for (int kill = 1; kill <= KILLS; kill++) {
                    GroupMember member = killUnderLoad(broker, writers, committed);
                    if (kill % 2 == 0) {
                        killWhileStarting(broker);
                    }
                    broker.restart();
                    committed = committedOffsets(broker);
                    member.assertKeptIn(committed);
                }
                writers.finish();
            }
            awaitCompaction(broker);
            history.checkAgainstLeaders(broker.clientSettings());
            history.anomalies().requireNone();

            assertThat(broker.stop()).isZero();
            var verify = broker.verifyStorage();
            assertThat(verify.exitCode()).as("%s", verify).isZero();
        }
    }

    private GroupMember killUnderLoad(
            Broker broker, Writers writers, Map<TopicPartition, OffsetAndMetadata> committed) {
        var member = new GroupMember(broker, history, committed);
        try (member) {
            member.awaitCommits(5);
            // Enough to fill a segment of each partition.
            writers.awaitAcks(ThreadLocalRandom.current().nextInt(1_250, 2_000));
            assertThat(broker.isRunning()).isTrue();
            broker.kill();
        }
        return member;
    }

    /** The pause only picks a moment, often one inside recovery. The test must pass for any. */
    private static void killWhileStarting(Broker broker) throws InterruptedException {
        broker.launch();
        Thread.sleep(ThreadLocalRandom.current().nextInt(400, 1_400));
        broker.kill();
    }

    private static Map<TopicPartition, OffsetAndMetadata> committedOffsets(Broker broker) throws Exception {
        try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", broker.bootstrap()))) {
            return admin.listConsumerGroupOffsets(GroupMember.GROUP)
                    .partitionsToOffsetAndMetadata()
                    .get();
        }
    }

    private void awaitCompaction(Broker broker) {
        for (TopicPartition partition : history.partitions()) {
            if (partition.topic().equals(History.COMPACTED)) {
                int written = history.of(partition).acknowledgedCount();
                await("compaction of " + partition)
                        .atMost(Processes.PATIENCE)
                        .until(() -> History.readAll(broker.clientSettings(), partition)
                                        .size()
                                < written);
            }
        }
    }
}
