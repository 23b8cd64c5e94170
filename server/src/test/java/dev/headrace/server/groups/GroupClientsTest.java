package dev.headrace.server.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Topic;
import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stock Java consumer and Admin client against a real node. */
class GroupClientsTest {
    private static final String GROUP = "billing";
    private static final TopicPartition FIRST = new TopicPartition("orders", 0);
    private static final TopicPartition SECOND = new TopicPartition("orders", 1);
    private static final Duration POLL = Duration.ofMillis(20);

    private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();
    private TestNode node;
    private Admin admin;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        node = TestNode.start(
                directory, Map.of("offsets.topic.num.partitions", "1", "log.retention.check.interval.ms", "50"));
        node.createTopic("orders", 2, Map.of());
        admin = node.admin();
    }

    @AfterEach
    void stop() {
        consumers.forEach(KafkaConsumer::close);
        admin.close();
        node.close();
    }

    @Test
    void aMemberCarriesOnThroughARestartAndItsSuccessorResumesAtItsCommit() throws Exception {
        send("one");
        var member = subscriber(Map.of());
        assertThat(nextValues(member)).containsExactly("one");
        var membership = member.groupMetadata();

        node.restart();

        // Only a member of the current generation may commit, so this shows that the node remembers it.
        member.commitSync();
        assertThat(member.groupMetadata()).isEqualTo(membership);
        member.close();
        node.restart();
        send("two");
        assertThat(nextValues(subscriber(Map.of()))).containsExactly("two");
    }

    @Test
    void cooperativeMembersShareThePartitionsAndOneTakesOverWhenTheOtherLeaves() {
        Map<String, String> cooperative =
                Map.of("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        var a = subscriber(cooperative);
        pollUntil(() -> a.assignment().size() == 2, a);

        var b = subscriber(cooperative);
        pollUntil(() -> b.assignment().size() == 1, a, b);
        assertThat(a.assignment()).hasSize(1).doesNotContainAnyElementsOf(b.assignment());

        a.close();
        pollUntil(() -> b.assignment().size() == 2, b);
    }

    @Test
    void aStaticLeaderRestartsInTheSameGenerationUntilAnAdministratorRemovesIt() throws Exception {
        var before = subscriber(Map.of("group.instance.id", "worker-0"));
        pollUntil(() -> before.assignment().size() == 2, before);
        int generation = before.groupMetadata().generationId();
        before.close();

        var after = subscriber(Map.of("group.instance.id", "worker-0"));
        pollUntil(() -> after.assignment().size() == 2, after);
        assertThat(after.groupMetadata().generationId()).isEqualTo(generation);

        after.close();
        admin.removeMembersFromConsumerGroup(GROUP, new RemoveMembersFromConsumerGroupOptions())
                .all()
                .get();
        assertThat(describe().groupState()).isEqualTo(GroupState.EMPTY);
    }

    @Test
    void anAdministratorSeesAGroupAndChangesItOnlyOnceItIsEmpty() throws Exception {
        var member = subscriber(Map.of());
        pollUntil(() -> member.assignment().size() == 2, member);
        member.commitSync(Map.of(FIRST, new OffsetAndMetadata(3), SECOND, new OffsetAndMetadata(4)));

        assertThat(admin.listGroups().all().get()).map(GroupListing::groupId).containsExactly(GROUP);
        assertThat(describe().members().iterator().next().assignment().topicPartitions())
                .containsOnly(FIRST, SECOND);
        assertThatThrownBy(
                        () -> admin.deleteConsumerGroups(List.of(GROUP)).all().get())
                .hasCauseInstanceOf(GroupNotEmptyException.class);
        assertThatThrownBy(() -> admin.deleteConsumerGroupOffsets(GROUP, Set.of(FIRST))
                        .all()
                        .get())
                .hasCauseInstanceOf(GroupSubscribedToTopicException.class);

        member.close();
        admin.deleteConsumerGroupOffsets(GROUP, Set.of(FIRST)).all().get();
        assertThat(offsets()).isEqualTo(Map.of(SECOND, new OffsetAndMetadata(4)));
        admin.deleteConsumerGroups(List.of(GROUP)).all().get();
        assertThat(admin.listGroups().all().get()).isEmpty();
    }

    @Test
    void aTopicThatIsCreatedAgainHasNoOffsets() throws Exception {
        admin.alterConsumerGroupOffsets(GROUP, Map.of(FIRST, new OffsetAndMetadata(7)))
                .all()
                .get();
        assertThat(offsets()).containsOnlyKeys(FIRST);

        admin.deleteTopics(List.of("orders")).all().get();
        node.createTopic("orders", 2, Map.of());

        assertThat(offsets()).isEmpty();
    }

    @Test
    void aGroupIsTheSameAfterItsLogIsCompactedAndLoadedAgain() throws Exception {
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, Topic.OFFSETS),
                        List.of(set("segment.ms", "50"), set("min.cleanable.dirty.ratio", "0.01"))))
                .all()
                .get();
        admin.alterConsumerGroupOffsets("deleted", Map.of(FIRST, new OffsetAndMetadata(1)))
                .all()
                .get();
        admin.deleteConsumerGroups(List.of("deleted")).all().get();
        var member = subscriber(Map.of());
        pollUntil(() -> member.assignment().size() == 2, member);
        for (int offset = 1; offset <= 50; offset++) {
            member.commitSync(Map.of(FIRST, new OffsetAndMetadata(offset, "note " + offset)));
        }
        pollUntil(() -> {
            // Further commits push the earlier ones out of the active segment.
            member.commitSync(Map.of(SECOND, new OffsetAndMetadata(0)));
            return recordsInOffsetsTopic() < 30;
        });
        ConsumerGroupDescription before = describe();

        node.restart();

        assertThat(describe()).isEqualTo(before);
        assertThat(offsets()).containsEntry(FIRST, new OffsetAndMetadata(50, "note 50"));
        assertThat(admin.listGroups().all().get()).map(GroupListing::groupId).containsExactly(GROUP);
    }

    private KafkaConsumer<String, String> subscriber(Map<String, String> overrides) {
        Map<String, Object> settings = new HashMap<>(overrides);
        settings.putAll(Map.of(
                "group.id",
                GROUP,
                "enable.auto.commit",
                false,
                "heartbeat.interval.ms",
                100,
                "session.timeout.ms",
                300_000,
                "fetch.max.wait.ms",
                50));
        var consumer = node.consumer(settings);
        consumers.add(consumer);
        consumer.subscribe(List.of("orders"));
        return consumer;
    }

    private void send(String value) throws Exception {
        try (var producer = node.producer(Map.of())) {
            producer.send(new ProducerRecord<>("orders", 0, null, value)).get();
        }
    }

    private int recordsInOffsetsTopic() {
        var partition = new TopicPartition(Topic.OFFSETS, 0);
        try (var reader = node.consumer(Map.of("fetch.max.wait.ms", 10))) {
            reader.assign(List.of(partition));
            long endOffset = reader.endOffsets(List.of(partition)).get(partition);
            int count = 0;
            while (reader.position(partition) < endOffset) {
                count += reader.poll(POLL).count();
            }
            return count;
        }
    }

    private ConsumerGroupDescription describe() throws Exception {
        return admin.describeConsumerGroups(List.of(GROUP)).all().get().get(GROUP);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() throws Exception {
        return admin.listConsumerGroupOffsets(GROUP)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private static AlterConfigOp set(String name, String value) {
        return new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
    }

    private static List<String> nextValues(KafkaConsumer<String, String> consumer) {
        var values = new ArrayList<String>();
        pollUntil(() -> {
            consumer.poll(POLL).forEach(record -> values.add(record.value()));
            return !values.isEmpty();
        });
        return values;
    }

    private static void pollUntil(Callable<Boolean> condition, KafkaConsumer<?, ?>... members) {
        await().atMost(Duration.ofMinutes(2))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    for (KafkaConsumer<?, ?> member : members) {
                        member.poll(POLL);
                    }
                    return condition.call();
                });
    }
}
