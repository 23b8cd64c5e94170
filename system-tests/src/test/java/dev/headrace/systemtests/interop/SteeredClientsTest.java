package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.WireClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seek and pause on running groups of librdkafka and kafkajs, which commit by themselves. */
@Tag("installed-clients")
@DisabledIfSystemProperty(named = "broker", matches = "kafka", disabledReason = "Kafka cannot steer a running group")
class SteeredClientsTest {
    private static final int PARTITIONS = 2;
    private static final String QUICK = "heartbeat.interval.ms=200";

    private static final String COOPERATIVE = "partition.assignment.strategy=cooperative-sticky";
    private static final String STATIC = "group.instance.id=instance#";
    private static final Pattern JOIN_STATE = Pattern.compile("changed join state \\S+ -> (\\S+) ");

    private static HeadraceBroker broker;

    @RegisterExtension
    final Programs programs = new Programs(broker);

    @AutoClose
    final WireClient wire = new WireClient(broker);

    @AutoClose
    final Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()));

    /** In a setting, {@code #} stands for the member's number. */
    record Setup(Client client, List<String> settings) {
        /** A member of librdkafka's that hardly ever commits has an old position to offer when it rejoins. */
        List<String> settingsOf(int member) {
            var all = new ArrayList<String>();
            settings.forEach(setting -> all.add(setting.replace("#", Integer.toString(member))));
            if (client == Client.CONFLUENT_KAFKA) {
                all.add("fetch.wait.max.ms=50");
                all.add("auto.commit.interval.ms=" + (member == 0 ? 20 : 3_600_000));
            }
            return all;
        }
    }

    static List<Setup> setups() {
        Client librdkafka = Client.CONFLUENT_KAFKA;
        return Stream.of(
                        new Setup(librdkafka, List.of(QUICK)),
                        new Setup(librdkafka, List.of(QUICK, COOPERATIVE)),
                        new Setup(librdkafka, List.of(QUICK, STATIC)),
                        new Setup(librdkafka, List.of(QUICK, COOPERATIVE, STATIC)),
                        new Setup(librdkafka, List.of("group.protocol=consumer")),
                        new Setup(librdkafka, List.of("group.protocol=consumer", STATIC)),
                        // Slow, so that a seek finds it in the middle of a batch.
                        new Setup(Client.KAFKAJS, List.of("handlingMs=25")))
                .filter(setup -> InstalledClientsTest.clients().contains(setup.client()))
                .toList();
    }

    @BeforeAll
    static void startBroker() {
        broker = HeadraceBroker.start(Map.of("group.consumer.heartbeat.interval.ms", "200"));
    }

    @AfterAll
    static void closeBroker() {
        broker.close();
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("setups")
    void aRunningGroupIsMovedPausedMovedAgainAndResumed(Setup setup) throws Exception {
        String name = WireTopic.create(wire, PARTITIONS).name();
        var ledger = new Ledger(PARTITIONS);
        Program producer = programs.producer(setup.client(), name, CompressionType.NONE);
        List<Program> members = IntStream.range(0, PARTITIONS)
                .mapToObj(member -> programs.tuned(setup.client(), name, name, setup.settingsOf(member)))
                .toList();
        awaitShares(members);
        producer.send(ledger.nextWave());
        programs.await("both read")
                .until(() ->
                        members.stream().noneMatch(member -> member.received().isEmpty()));

        seekAndAwaitRejoin(name, members, "{\"to\": \"earliest\"}");
        programs.await("everything is read from the start again").untilAsserted(() -> {
            List<Message> read = readSince(members, List.of(0, 0));
            assertThat(read).containsAll(ledger.written());
            assertThat(read.stream().filter(message -> message.offset() == 0).map(Message::partition))
                    .filteredOn(partition -> partition == 0)
                    .hasSizeGreaterThan(1);
            assertThat(read.stream().filter(message -> message.offset() == 0).map(Message::partition))
                    .filteredOn(partition -> partition == 1)
                    .hasSizeGreaterThan(1);
        });

        steer(name, "pause", "{}");
        List<Message> unread = ledger.nextWave();
        producer.send(unread);
        seekAndAwaitRejoin(name, members, "{\"to\": \"offset\", \"offset\": 5}");

        assertThat(committed(name)).containsExactly(5L, 5L);
        // A further rebalance gives them every chance to commit, and to fetch.
        Program third = programs.tuned(setup.client(), name, name, setup.settingsOf(2));
        awaitMembers(name, 3);
        List<Program> all = List.of(members.get(0), members.get(1), third);
        awaitShares(all);
        assertThat(readSince(all, List.of(0, 0, 0))).doesNotContainAnyElementsOf(unread);
        assertThat(committed(name)).as("nobody commits its old position").containsExactly(5L, 5L);

        List<Integer> marks =
                all.stream().map(member -> member.received().size()).toList();
        steer(name, "resume", "{}");
        List<Message> expected = ledger.written().stream()
                .filter(message -> message.offset() >= 5)
                .toList();
        programs.await("the group reads on from the seek")
                .untilAsserted(() -> assertThat(readSince(all, marks)).containsExactlyInAnyOrderElementsOf(expected));
    }

    static List<Client> clients() {
        return setups().stream().map(Setup::client).distinct().toList();
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("clients")
    void aClosedTopicAndAForbiddenOneAreReported(Client client) throws Exception {
        String name = WireTopic.create(wire, 1).name();
        broker.ask("topic", "alter", name, "--set", "accept.writes=false", "--set", "accept.reads=false");
        steer(name + "-limited", "policy", "{\"allowedTopics\": [\"another\"]}");
        Program producer = programs.producer(client, name, CompressionType.NONE);
        Program reader = programs.consumer(client, name, name);
        Program limited = programs.consumer(client, name, name + "-limited");

        assertThatThrownBy(() -> producer.send(new Ledger(1).nextWave())).hasMessageContaining("Exit code");
        assertThat(producer.log()).containsIgnoringCase("policy");
        eventually("the consumers report their refusals").untilAsserted(() -> {
            assertThat(reader.log()).containsIgnoringCase("topic authorization failed");
            assertThat(limited.log()).containsIgnoringCase("policy");
        });
    }

    static List<Setup> cooperative() {
        return setups().stream()
                .filter(setup -> setup.settings().contains(COOPERATIVE))
                .toList();
    }

    /** A cooperative member keeps its partitions while it waits to join, and hears of the seek in that reply. */
    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("cooperative")
    void aMemberThatWaitsInARebalanceIsMovedToo(Setup setup) throws Exception {
        String name = WireTopic.create(wire, PARTITIONS).name();
        var ledger = new Ledger(PARTITIONS);
        List<String> settings = new ArrayList<>(setup.settingsOf(0));
        settings.add("debug=cgrp");
        Program member = programs.tuned(setup.client(), name, name, settings);
        programs.producer(setup.client(), name, CompressionType.NONE).send(ledger.nextWave());
        programs.await("all is read")
                .until(() -> member.received().size() == ledger.written().size());
        String elsewhere = WireTopic.create(wire, 1).name();
        Consumer<byte[], byte[]> stalled = bystander(name, elsewhere);
        Consumer<byte[], byte[]> late = bystander(name, elsewhere);
        try {
            programs.await("one joins, and then stalls").pollInSameThread().until(() -> {
                stalled.poll(Duration.ofMillis(10));
                return !stalled.assignment().isEmpty();
            });
            awaitJoinState(member, "steady");
            programs.await("another starts a rebalance").pollInSameThread().until(() -> {
                late.poll(Duration.ofMillis(10));
                return admin.describeConsumerGroups(List.of(name))
                                .all()
                                .get()
                                .get(name)
                                .members()
                                .size()
                        == 3;
            });
            awaitJoinState(member, "wait-join");

            steer(name, "seek", "{\"to\": \"earliest\", \"topics\": [\"" + name + "\"]}");

            programs.await("all is read again")
                    .untilAsserted(() -> assertThat(readSince(
                                    List.of(member), List.of(ledger.written().size())))
                            .containsExactlyInAnyOrderElementsOf(ledger.written()));
        } finally {
            stalled.close(CloseOptions.timeout(Duration.ZERO));
            late.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static Consumer<byte[], byte[]> bystander(String group, String topic) {
        var consumer = new KafkaConsumer<>(
                Map.<String, Object>of(
                        "bootstrap.servers",
                        broker.bootstrap(),
                        "group.id",
                        group,
                        "partition.assignment.strategy",
                        CooperativeStickyAssignor.class.getName()),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.subscribe(List.of(topic));
        return consumer;
    }

    /** No request shows whether a member's JoinGroup is being held, but librdkafka's log does. */
    private void awaitJoinState(Program member, String state) {
        programs.await("the member is in the state " + state)
                .untilAsserted(() -> assertThat(
                                JOIN_STATE.matcher(member.log()).results().map(change -> change.group(1)))
                        .last()
                        .isEqualTo(state));
    }

    private void seekAndAwaitRejoin(String group, List<Program> members, String body) {
        List<Long> before = members.stream().map(Program::assignmentChanges).toList();
        steer(group, "seek", body);
        programs.await("the members rejoin")
                .until(() -> IntStream.range(0, members.size())
                        .allMatch(i -> members.get(i).assignmentChanges() > before.get(i)));
        awaitMembers(group, members.size());
        awaitShares(members);
    }

    private void awaitMembers(String group, int count) {
        programs.await("the group is stable with " + count + " members").untilAsserted(() -> {
            var described =
                    admin.describeConsumerGroups(List.of(group)).all().get().get(group);
            assertThat(described.members()).hasSize(count);
            assertThat(described.groupState()).hasToString("Stable");
        });
    }

    private void awaitShares(List<Program> members) {
        programs.await("the members share the topic").untilAsserted(() -> {
            List<List<Integer>> shares =
                    members.stream().map(Program::assignment).toList();
            assertThat(shares).allMatch(share -> share.size() <= 1);
            assertThat(shares.stream().flatMap(List::stream)).containsExactlyInAnyOrder(0, 1);
        });
    }

    private static List<Message> readSince(List<Program> members, List<Integer> marks) {
        return IntStream.range(0, members.size())
                .boxed()
                .flatMap(i -> members.get(i).received().stream().skip(marks.get(i)))
                .toList();
    }

    private static void steer(String group, String verb, String body) {
        Http.Reply reply = broker.post("/api/v1/groups/" + group + "/" + verb, body);
        assertThat(reply.isOk()).as("%s", reply).isTrue();
    }

    private List<Long> committed(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                .map(OffsetAndMetadata::offset)
                .toList();
    }
}
