package dev.headrace.systemtests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.faults.Writers.Entry;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.WireClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A killed process leaves its page cache behind, so here page-cache topics must lose nothing either. */
class KillUnderLoadTest {
    /** For a longer run: {@code -Dkills=50}. */
    private static final int KILLS = Integer.getInteger("kills", 5);

    private static final List<String> TOPICS = List.of("plain", "compacted", "page-cache");
    private static final String SMALLEST_SEGMENT = Integer.toString(1 << 20);
    /** The journal wraps and compaction runs all the time, so that kills land in them too. */
    private static final Map<String, String> BUSY_STORAGE =
            Map.of("journal.bytes", Integer.toString(4 << 20), "log.retention.check.interval.ms", "100");

    private final Map<TopicPartition, Set<Entry>> seenByGroup = new HashMap<>();

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void everythingAcknowledgedIsKeptOnceAndInOrder() throws Exception {
        try (var broker = HeadraceBroker.start(BUSY_STORAGE)) {
            createTopics(broker);
            try (var writers = new Writers(broker, TOPICS)) {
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

                for (int index = 0; index < Writers.PARTITIONS; index++) {
                    assertWhole(broker, writers, new TopicPartition("plain", index));
                    assertWhole(broker, writers, new TopicPartition("page-cache", index));
                    assertCompacted(broker, writers, new TopicPartition("compacted", index));
                }
            }
            assertThat(broker.stop()).isZero();
            var verify = HeadraceBroker.run(
                    "storage", "verify", "--data-dir", broker.dataDirectory().toString());
            assertThat(verify.exitCode()).as("%s", verify).isZero();
        }
    }

    private static void createTopics(Broker broker) {
        try (var client = new WireClient(broker)) {
            Requests.createTopic(client, "plain", Writers.PARTITIONS, Map.of("segment.bytes", SMALLEST_SEGMENT));
            Requests.createTopic(
                    client,
                    "page-cache",
                    Writers.PARTITIONS,
                    Map.of("segment.bytes", SMALLEST_SEGMENT, "durability", "page-cache"));
            Requests.createTopic(
                    client,
                    "compacted",
                    Writers.PARTITIONS,
                    Map.of(
                            "segment.bytes", SMALLEST_SEGMENT,
                            "cleanup.policy", "compact",
                            "min.cleanable.dirty.ratio", "0.01"));
        }
    }

    private GroupMember killUnderLoad(
            Broker broker, Writers writers, Map<TopicPartition, OffsetAndMetadata> committed) {
        var member = new GroupMember(broker, TOPICS, committed);
        try (member) {
            member.awaitCommits(5);
            // Enough to fill a segment of each partition.
            writers.awaitSent(ThreadLocalRandom.current().nextInt(2_500, 4_000));
            assertThat(broker.isRunning()).isTrue();
            broker.kill();
        }
        member.seen()
                .forEach((partition, entries) -> seenByGroup
                        .computeIfAbsent(partition, first -> new HashSet<>())
                        .addAll(entries));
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

    private void assertWhole(Broker broker, Writers writers, TopicPartition partition) {
        assertSameEntries(partition, readAll(broker, partition), checkedAcks(writers, partition));
    }

    private void assertCompacted(Broker broker, Writers writers, TopicPartition partition) {
        List<Entry> acks = checkedAcks(writers, partition);
        List<Entry> stored = await("compaction of " + partition)
                .atMost(Processes.PATIENCE)
                .until(() -> readAll(broker, partition), entries -> entries.size() < acks.size());

        Map<String, Entry> latest = new HashMap<>();
        acks.forEach(entry -> latest.put(entry.key(), entry));
        Set<Entry> due = new HashSet<>(latest.values());
        due.addAll(stored);
        assertSameEntries(partition, stored, acks.stream().filter(due::contains).toList());
    }

    /** Offsets without gaps in the order of sending rule out a duplicate, even one that compaction later removed. */
    private List<Entry> checkedAcks(Writers writers, TopicPartition partition) {
        List<Entry> acks = writers.acknowledged(partition);
        for (int i = 0; i < acks.size(); i++) {
            assertThat(acks.get(i).offset())
                    .as("%s: %s", partition, acks.get(i))
                    .isEqualTo(i);
        }
        Set<Entry> strays = new HashSet<>(seenByGroup.getOrDefault(partition, Set.of()));
        strays.removeAll(new HashSet<>(acks));
        assertThat(strays)
                .as("read from %s, and then changed by a crash", partition)
                .isEmpty();
        return acks;
    }

    /** Names the first difference, where comparing the lists would print thousands of entries. */
    private static void assertSameEntries(TopicPartition partition, List<Entry> stored, List<Entry> expected) {
        for (int i = 0; i < Math.min(stored.size(), expected.size()); i++) {
            assertThat(stored.get(i)).as("record %d of %s", i, partition).isEqualTo(expected.get(i));
        }
        assertThat(stored.size()).as("records in %s", partition).isEqualTo(expected.size());
    }

    private static List<Entry> readAll(Broker broker, TopicPartition partition) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrap(), "auto.offset.reset", "none", "fetch.max.wait.ms", 10);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
            List<Entry> entries = new ArrayList<>();
            while (consumer.position(partition) < endOffset) {
                var records = consumer.poll(Processes.PATIENCE);
                assertThat(records.nextOffsets())
                        .as("progress in %s", partition)
                        .isNotEmpty();
                records.forEach(record -> entries.add(Entry.of(record)));
            }
            return entries;
        }
    }
}
