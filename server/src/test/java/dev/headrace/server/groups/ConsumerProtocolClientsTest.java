package dev.headrace.server.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stock Java consumer with {@code group.protocol=consumer}, against a real node. */
class ConsumerProtocolClientsTest {
    private static final Map<String, String> MODERN = Map.of("group.protocol", "consumer");
    private static final int PARTITIONS = 6;
    private static final AtomicInteger NAMES = new AtomicInteger();

    private static TestNode node;
    private static Admin admin;

    /** Of both the group and its topic. */
    private final String name = "orders" + NAMES.incrementAndGet();

    private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();
    private final Map<TopicPartition, Object> owners = new HashMap<>();
    private final List<String> mishaps = new ArrayList<>();
    private final List<String> values = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        node = TestNode.start(
                directory, Map.of("offsets.topic.num.partitions", "1", "group.consumer.heartbeat.interval.ms", "100"));
        admin = node.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    @BeforeEach
    void createTopic() throws Exception {
        node.createTopic(name, PARTITIONS, Map.of());
    }

    @AfterEach
    void noPartitionWasSharedOrLost() {
        consumers.forEach(KafkaConsumer::close);
        assertThat(mishaps).isEmpty();
    }

    @Test
    void membersHandPartitionsOverWithTheirCommitsAndCarryOnThroughARestart() throws Exception {
        send("first");
        var a = subscriber(MODERN);
        pollUntil(() -> assertThat(values).hasSize(PARTITIONS));
        var b = subscriber(MODERN);
        awaitBalance(GroupType.CONSUMER);
        var membership = b.groupMetadata();

        node.restart();

        consumers.forEach(KafkaConsumer::commitSync);
        assertThat(b.groupMetadata()).isEqualTo(membership);
        close(a);
        send("second");
        pollUntil(() -> assertThat(values)
                .filteredOn(value -> value.startsWith("second"))
                .hasSize(PARTITIONS));
        assertThat(values).doesNotHaveDuplicates();
        close(b);
        assertThat(admin.listConsumerGroupOffsets(name)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .values())
                .extracting(OffsetAndMetadata::offset)
                .hasSize(PARTITIONS)
                .containsOnly(2L);
        admin.deleteConsumerGroups(List.of(name)).all().get();
    }

    @Test
    void aRegularExpressionFollowsTopicsAsTheyAppearGrowAndVanish() throws Exception {
        var member = consumer(Map.of("group.protocol", "consumer", "enable.auto.commit", "true"));
        member.subscribe(new SubscriptionPattern(name + "(-.*)?"));
        pollUntil(() -> assertThat(member.assignment()).hasSize(PARTITIONS));

        node.createTopic(name + "-eu", 1, Map.of());
        admin.createPartitions(Map.of(name, NewPartitions.increaseTo(PARTITIONS + 2)))
                .all()
                .get();
        pollUntil(() -> assertThat(member.assignment()).hasSize(PARTITIONS + 3));
        // With a position, it tries to commit for the deleted topic before it gives that up.
        member.position(new TopicPartition(name + "-eu", 0));
        admin.deleteTopics(List.of(name + "-eu")).all().get();
        pollUntil(() -> assertThat(member.assignment()).hasSize(PARTITIONS + 2));

        var mistaken = consumer(MODERN);
        mistaken.subscribe(new SubscriptionPattern("(open"));
        assertThatThrownBy(() -> mistaken.poll(Duration.ofMinutes(1)))
                .isInstanceOf(InvalidRegularExpression.class)
                .hasMessageContaining("missing closing )");
    }

    @Test
    void aStaticMemberRestartsInTheSameEpochUntilAnAdministratorRemovesIt() throws Exception {
        var settings =
                Map.of("group.protocol", "consumer", "group.instance.id", "worker-0", "group.remote.assignor", "range");
        var before = subscriber(settings);
        awaitBalance(GroupType.CONSUMER);
        var epoch = describe().groupEpoch();
        close(before);

        var after = subscriber(settings);
        awaitBalance(GroupType.CONSUMER);
        assertThat(describe().groupEpoch()).isEqualTo(epoch);
        assertThat(describe().partitionAssignor()).isEqualTo("range");

        close(after);
        admin.removeMembersFromConsumerGroup(name, new RemoveMembersFromConsumerGroupOptions())
                .all()
                .get();
        assertThat(describe().groupState()).isEqualTo(GroupState.EMPTY);
    }

    @ParameterizedTest
    @ValueSource(classes = {RangeAssignor.class, CooperativeStickyAssignor.class})
    void aRollingChangeOfProtocolAndBackReadsEachRecordOnce(Class<?> assignor) throws Exception {
        var classic = Map.of("partition.assignment.strategy", assignor.getName(), "heartbeat.interval.ms", "50");
        var first = subscriber(classic);
        var second = subscriber(classic);
        readOneMoreOfEach(GroupType.CLASSIC);

        var modern = subscriber(MODERN);
        readOneMoreOfEach(GroupType.CONSUMER);
        assertThat(describe().members())
                .extracting(member -> member.upgraded().orElseThrow())
                .containsExactlyInAnyOrder(false, false, true);
        close(first);
        close(second);
        readOneMoreOfEach(GroupType.CONSUMER);

        subscriber(classic);
        subscriber(classic);
        readOneMoreOfEach(GroupType.CONSUMER);
        close(modern);
        readOneMoreOfEach(GroupType.CLASSIC);
    }

    private void readOneMoreOfEach(GroupType type) throws Exception {
        awaitBalance(type);
        String value = "after" + values.size();
        send(value);
        pollUntil(() -> assertThat(values)
                .filteredOn(each -> each.startsWith(value + "@"))
                .hasSize(PARTITIONS));
        assertThat(values).doesNotHaveDuplicates();
    }

    private void awaitBalance(GroupType type) {
        pollUntil(() -> {
            assertThat(consumers).allMatch(each -> each.assignment().size() == PARTITIONS / consumers.size());
            assertThat(describe()).matches(group -> group.type() == type && group.groupState() == GroupState.STABLE);
        });
    }

    private ConsumerGroupDescription describe() throws Exception {
        return admin.describeConsumerGroups(List.of(name)).all().get().get(name);
    }

    private void send(String value) {
        try (var producer = node.producer(Map.of())) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                var unused = producer.send(new ProducerRecord<>(name, partition, null, value + "@" + partition));
            }
        }
    }

    private void pollUntil(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .untilAsserted(() -> {
                    consumers.forEach(
                            each -> each.poll(Duration.ofMillis(10)).forEach(record -> values.add(record.value())));
                    assertion.run();
                });
    }

    private void close(KafkaConsumer<String, String> consumer) {
        consumer.close();
        consumers.remove(consumer);
    }

    private KafkaConsumer<String, String> consumer(Map<String, String> extra) {
        var settings = new HashMap<>(extra);
        settings.putAll(Map.of("group.id", name, "fetch.max.wait.ms", "20", "retry.backoff.ms", "20"));

        settings.putIfAbsent("enable.auto.commit", "false");
        KafkaConsumer<String, String> consumer = node.consumer(settings);
        consumers.add(consumer);
        return consumer;
    }

    /** It commits only when it gives partitions up, so a refused commit shows as a record read twice. */
    private KafkaConsumer<String, String> subscriber(Map<String, String> extra) {
        var consumer = consumer(extra);
        consumer.subscribe(List.of(name), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                partitions.stream()
                        .filter(each -> owners.put(each, this) != null)
                        .forEach(each -> mishaps.add("shared " + each));
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                consumer.commitSync();
                partitions.forEach(owners::remove);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                mishaps.add("lost " + partitions);
            }
        });
        return consumer;
    }
}
