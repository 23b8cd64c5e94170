package dev.headrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.TestCluster;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The public API against three real nodes. Each test has a group and a topic of its own. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClaimedConsumerTest {
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Threads OPERATOR = new Threads("operator");

    private static TestCluster cluster;
    private static Admin admin;
    private static KafkaProducer<String, String> producer;

    private final List<App> apps = new ArrayList<>();
    private String name;
    private TopicPartition first;
    private TopicPartition second;
    private JoinOptions reading;

    @BeforeAll
    static void startCluster(@TempDir Path directory) {
        cluster = TestCluster.start(
                directory,
                3,
                TestCluster.heldStill(
                        Map.of("offsets.topic.num.partitions", "1", "group.min.session.timeout.ms", "100")));
        admin = cluster.admin();
        producer = cluster.producer(Map.of("linger.ms", 0, "retry.backoff.ms", 10));
    }

    @AfterAll
    static void stopCluster() {
        OPERATOR.close();
        producer.close();
        admin.close();
        cluster.close();
    }

    @BeforeEach
    void createTopic(TestInfo test) throws Exception {
        name = test.getTestMethod().orElseThrow().getName();
        first = new TopicPartition(name, 0);
        second = new TopicPartition(name, 1);
        reading = JoinOptions.topics(name);
        admin.createTopics(List.of(new NewTopic(name, 2, (short) 3))).all().get();
        send(first, "a", "b", "c");
    }

    @AfterEach
    void closeConsumers() {
        apps.forEach(app -> app.consumer.close());
    }

    @Test
    void aSuccessorReadsOnFromTheCommitWithAHigherToken() {
        Map<String, String> oddNames = Map.of("group.id", "a/b +%é?", "client.id", "c/d +&é");
        App one = join(reading, oddNames);
        App two = join(reading, oddNames);
        Claim earlier = one.consumer.claim(first, 1);
        one.awaitValues("b", "c");
        one.consumer.commit(Map.of(earlier, 2L));

        assertThatThrownBy(() -> two.consumer.claim(first))
                .isInstanceOfSatisfying(
                        AlreadyClaimedException.class,
                        e -> assertThat(e.holder()).isEqualTo(one.id()))
                .hasMessageContaining(first.toString());
        assertThat(two.consumer.progress())
                .contains(new PartitionProgress(
                        new GroupView.Partition(first, true, Optional.of(one.id())),
                        OptionalLong.of(2),
                        OptionalLong.of(3)));

        one.consumer.release(first);
        assertThat(two.consumer.claim(first).token()).isGreaterThan(earlier.token());
        two.awaitValues("c");
        assertThatThrownBy(() -> one.consumer.commit(Map.of(earlier, 3L))).isInstanceOf(StaleClaimException.class);
    }

    @Test
    void closingFreesThePartitionsAtOnceAndLeavesNoThreadEvenAfterAnInterrupt() {
        App staying = join(reading, Map.of());
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        App leaving = join(reading.withRule(ClaimRule.spread()), Map.of());
        leaving.awaitValues("a", "b", "c");

        Thread.currentThread().interrupt();
        leaving.consumer.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .noneMatch(thread -> thread.getName().contains(leaving.id())
                        || thread.getName().startsWith("HttpClient"));
        assertThat(staying.consumer.claim(first).startOffset()).isZero();
        assertThatThrownBy(() -> leaving.consumer.poll(POLL)).hasMessageContaining("closed");
    }

    @Test
    void aCheckpointIsRestoredOnceEverySlotIsFilledAndNewPartitionsAreFollowed() throws Exception {
        send(second, "x", "y");
        App zero = join(restoring(0, "checkpoint-7", Map.of(first, 2L, second, 1L)), Map.of());
        assertThat(zero.consumer.group().state()).isEqualTo(GroupView.State.AWAITING_SLOTS);
        assertThatThrownBy(() -> join(restoring(1, "checkpoint-8", Map.of()), Map.of()))
                .isInstanceOfSatisfying(
                        JoinRefusedException.class, e -> assertThat(e.code()).isEqualTo("GROUP_MISMATCH"))
                .hasMessageContaining("checkpoint-7");

        App one = join(restoring(1, "checkpoint-7", Map.of(first, 1L)), Map.of());
        zero.awaitValues("b", "c");
        one.awaitValues("y");

        admin.createPartitions(Map.of(name, NewPartitions.increaseTo(3))).all().get();
        zero.pollUntil(() -> zero.consumer.claims().size() == 2);
        assertThat(zero.consumer.claims()).containsOnlyKeys(first, new TopicPartition(name, 2));
    }

    private JoinOptions restoring(int slot, String key, Map<TopicPartition, Long> offsets) {
        return reading.withSlot(slot, 2)
                .withRule(ClaimRule.spread())
                .withStart(new CoordinatedStart(key, offsets, CoordinatedStart.OnConflict.SMALLER));
    }

    @Test
    void aStalledMemberThatWakesReadsAndCommitsNothing() throws Exception {
        JoinOptions everything = reading.withRule(ClaimRule.spread());
        App stalled = join(everything, Map.of("session.timeout.ms", 800, "max.poll.interval.ms", 200));
        stalled.pollUntil(() -> stalled.values.contains("c"));
        Claim old = stalled.consumer.claims().get(first);
        stalled.values.clear();
        send(first, "d");

        App successor = join(everything, Map.of());
        successor.awaitValues("a", "b", "c", "d");
        successor.consumer.commit();

        assertThat(stalled.consumer.holds(old)).isFalse();
        assertThatThrownBy(stalled.consumer::commit).isInstanceOf(StaleClaimException.class);
        stalled.take();
        stalled.pollUntil(() -> stalled.has("lost " + first) && stalled.has("resumed"));
        assertThat(stalled.values).isEmpty();
        assertThat(committed(successor)).hasValue(4);
    }

    @Test
    void anOperatorSeeksPausesAndForbids() throws Exception {
        App app = join(reading, Map.of());
        Claim claim = app.consumer.claim(first);
        app.awaitValues("a", "b", "c");

        steer("seek", Map.of("to", "offset", "offset", 1));
        assertThatThrownBy(app.consumer::commit).isInstanceOf(StaleClaimException.class);
        app.awaitValues("b", "c");
        assertThat(app.take()).contains("moved " + first + " to 1");
        assertThat(app.consumer.claims().get(first).token()).isGreaterThan(claim.token());

        // Orders come in sequence, so a member that has carried out the seek is paused.
        steer("pause", Map.of());
        steer("seek", Map.of("to", "earliest"));
        app.pollUntil(() -> app.has("moved " + first + " to 0"));
        assertThat(app.consumer.poll(Duration.ofMillis(200))).isEmpty();
        assertThat(app.values).isEmpty();
        steer("resume", Map.of());
        app.awaitValues("a", "b", "c");

        steer("policy", Map.of("allowedTopics", List.of("another")));
        app.pollUntil(() -> app.has("releasing " + first)
                && app.consumer.group().partitions().get(0).holder().isEmpty());
        assertThatThrownBy(() -> app.consumer.claim(first))
                .isInstanceOfSatisfying(
                        ClaimedGroupException.class, e -> assertThat(e.code()).isEqualTo("POLICY_VIOLATION"));
    }

    @Test
    void aMemberWithTagsIsSentOnlyTheirRecordsUnderTheTopicsName() throws Exception {
        sendTagged("de", "us", "fr", "us");
        App app = join(reading.withTags(name, List.of("de", "fr")), Map.of());
        assertThatThrownBy(() -> join(reading, Map.of()))
                .isInstanceOf(JoinRefusedException.class)
                .hasMessageContaining("de, fr");
        app.consumer.claim(first);
        app.awaitValues("de", "fr");
        assertThat(app.origins).containsOnly(first);
        app.consumer.commit();
        assertThat(committed(app).orElseThrow()).isBetween(6L, 7L);

        // A member that ignores the pause order is held back by the leader, which is asked for the view.
        steer("pause", Map.of("topics", List.of(name)));
        String view = admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get().stream()
                .filter(topic -> topic.startsWith("__group_view-"))
                .findAny()
                .orElseThrow();
        try (var heedless = cluster.consumer(Map.of("client.id", app.id(), "fetch.max.wait.ms", 10))) {
            var ofView = new TopicPartition(view, 0);
            heedless.assign(List.of(ofView));
            heedless.seek(ofView, 0);
            await().atMost(TestCluster.PATIENCE).pollInSameThread().until(() -> {
                assertThat(heedless.poll(POLL)).isEmpty();
                return fetchesOf(heedless) > 3;
            });
            steer("resume", Map.of());
            await().atMost(TestCluster.PATIENCE)
                    .pollInSameThread()
                    .until(() -> !heedless.poll(POLL).isEmpty());
        }

        int leader = admin.describeTopics(List.of(name))
                .allTopicNames()
                .get()
                .get(name)
                .partitions()
                .get(0)
                .leader()
                .id();
        admin.alterPartitionReassignments(
                        Map.of(first, Optional.of(new NewPartitionReassignment(List.of(leader % 3 + 1)))))
                .all()
                .get();
        await().atMost(TestCluster.PATIENCE)
                .until(() -> admin.listPartitionReassignments(Set.of(first))
                        .reassignments()
                        .get()
                        .isEmpty());
        sendTagged("us", "de");
        app.awaitValues("de");
        steer("seek", Map.of("to", "offset", "offset", 4));
        app.awaitValues("fr", "de");
    }

    /** Each record's value is its tag. */
    private void sendTagged(String... tags) throws Exception {
        for (String tag : tags) {
            var record = new ProducerRecord<String, String>(name, first.partition(), null, tag);
            record.headers().add("tag", tag.getBytes(UTF_8));
            producer.send(record).get();
        }
    }

    private static double fetchesOf(KafkaConsumer<?, ?> consumer) {
        return consumer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("fetch-total"))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .sum();
    }

    @Test
    void aDeletedTopicIsReportedLost() throws Exception {
        App app = join(reading, Map.of());
        app.consumer.claim(first);
        app.awaitValues("a", "b", "c");

        admin.deleteTopics(List.of(name)).all().get();

        app.pollUntil(() -> app.has("lost " + first));
        assertThat(app.consumer.group().partitions()).isEmpty();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aClaimOutlivesItsCoordinatorWhichWasTheOnlyNodeThatTheMemberWasGiven() throws Exception {
        join(reading, Map.of());
        int coordinator = admin.describeConsumerGroups(List.of(name))
                .all()
                .get()
                .get(name)
                .coordinator()
                .id();
        App app = join(
                reading,
                Map.of(
                        "bootstrap.servers",
                        "127.0.0.1:" + cluster.ports(coordinator).client()));
        Claim claim = app.consumer.claim(first);
        app.awaitValues("a", "b", "c");

        cluster.stop(coordinator);
        send(first, "d");
        app.awaitValues("d");
        app.consumer.commit();
        // Only a heartbeat to the new coordinator lets a new claim be read.
        send(second, "x");
        app.consumer.claim(second);
        app.awaitValues("x");

        assertThat(committed(app)).hasValue(4);
        assertThat(app.consumer.holds(claim)).isTrue();
    }

    private OptionalLong committed(App app) {
        return app.consumer.progress().get(0).committedOffset();
    }

    private static void send(TopicPartition partition, String... values) throws Exception {
        for (String value : values) {
            producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), null, value))
                    .get();
        }
    }

    private void steer(String verb, Map<String, ?> body) {
        URI node = Nodes.address("http", "127.0.0.1", cluster.ports(1).client()).orElseThrow();
        new Nodes(OPERATOR.http(), List.of(node), Login.NONE)
                .call("POST", "/api/v1/groups/" + name + "/" + verb, body, TestCluster.PATIENCE.toMillis());
    }

    private App join(JoinOptions options, Map<String, ?> overrides) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrap(),
                "group.id",
                name,
                "session.timeout.ms",
                60_000,
                "fetch.max.wait.ms",
                20));
        settings.putAll(overrides);
        var app = new App(new ClaimedConsumer<>(settings, new StringDeserializer(), new StringDeserializer()));
        apps.add(app);
        app.consumer.join(options, app);
        return app;
    }

    /** An application that keeps what it reads and hears. */
    private static final class App extends Transcript {
        final ClaimedConsumer<String, String> consumer;
        final List<String> values = new ArrayList<>();
        final Set<TopicPartition> origins = new HashSet<>();

        App(ClaimedConsumer<String, String> consumer) {
            this.consumer = consumer;
        }

        String id() {
            return consumer.memberId();
        }

        void pollUntil(BooleanSupplier done) {
            await().atMost(TestCluster.PATIENCE)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        consumer.poll(POLL).forEach(record -> {
                            values.add(record.value());
                            origins.add(new TopicPartition(record.topic(), record.partition()));
                        });
                        return done.getAsBoolean();
                    });
        }

        void awaitValues(String... expected) {
            pollUntil(() -> values.size() >= expected.length);
            assertThat(values).containsExactly(expected);
            values.clear();
        }
    }
}
