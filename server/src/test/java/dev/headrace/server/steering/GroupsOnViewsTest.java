package dev.headrace.server.steering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups of stock Java clients that read a view, on a real node. */
class GroupsOnViewsTest {
    private static TestNode node;
    private static Admin admin;
    private static KafkaProducer<String, String> producer;

    private final Readers readers = new Readers(node::consumer);

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(
                directory,
                Map.of(
                        "offsets.topic.num.partitions", "1",
                        "group.consumer.heartbeat.interval.ms", "100",
                        "group.consumer.assignment.interval.ms", "0",
                        "group.initial.rebalance.delay.ms", "0"));
        admin = node.admin();
        producer = node.producer(Map.of("linger.ms", "0", "metadata.max.age.ms", "100"));
    }

    @AfterAll
    static void stop() {
        producer.close();
        admin.close();
        node.close();
    }

    @AfterEach
    void closeReaders() {
        readers.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aGroupReadsAViewIsPausedAndMovedInItAndFollowsItsGrowth(String protocol) throws Exception {
        String source = "orders-" + protocol;
        String view = "eu-" + protocol;
        createWithView(source, view);
        send(source, 0, "de", "us");
        var group = new GroupCalls(node.port(), protocol);
        readers.join(protocol, settings(protocol), view);
        readers.pollUntil(() -> assertThat(readers.values).containsExactly("de"));

        readers.values.clear();
        assertThat(group.post("pause", "{'topics': ['" + view + "']}")
                        .get("confirmed")
                        .asBoolean())
                .isTrue();
        send(source, 0, "fr");
        readers.awaitFetches();
        readers.awaitRejoinAfter(() -> group.post("seek", "{'to': 'time', 'timeMs': 0}"));
        assertThat(readers.values).isEmpty();
        group.post("resume", "{}");
        readers.pollUntil(() -> assertThat(readers.values).containsExactly("de", "fr"));

        readers.values.clear();
        admin.createPartitions(Map.of(source, NewPartitions.increaseTo(2)))
                .all()
                .get();
        send(source, 1, "us", "de");
        readers.pollUntil(() -> assertThat(readers.values).containsExactly("de"));
        readers.all.get(0).commitSync();
        assertThat(admin.listConsumerGroupOffsets(protocol)
                        .partitionsToOffsetAndMetadata()
                        .get())
                .containsOnlyKeys(new TopicPartition(view, 0), new TopicPartition(view, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aPatternFindsANewViewButNotThatOfAClaimedGroup(String protocol) throws Exception {
        String source = "parcels-" + protocol;
        createWithView(source, "first_view-" + protocol);
        send(source, 0, "us", "de");
        String member = "{'topics': [{'name': '" + source + "', 'tags': ['us']}], 'sessionTimeoutMs': 600000}";
        String ofGroup = new GroupCalls(node.port(), source)
                .call("PUT", "/members/a", member)
                .at("/views/0/view")
                .asText();
        String pattern = ".*_view-" + protocol + "|__group_view-.*";
        assertThat(ofGroup).matches(pattern);

        var consumer = node.consumer(Map.of(
                "group.id",
                "pattern-" + protocol,
                "group.protocol",
                protocol,
                "metadata.max.age.ms",
                "100",
                "fetch.max.wait.ms",
                "20"));
        readers.all.add(consumer);
        if (protocol.equals("classic")) {
            consumer.subscribe(Pattern.compile(pattern));
        } else {
            consumer.subscribe(new SubscriptionPattern(pattern));
        }
        readers.pollUntil(() -> assertThat(readers.values).containsExactly("de"));
        admin.createTopics(List.of(viewOf(source, "second_view-" + protocol)))
                .all()
                .get();

        readers.pollUntil(() -> assertThat(consumer.assignment())
                .extracting(TopicPartition::topic)
                .containsExactlyInAnyOrder("first_view-" + protocol, "second_view-" + protocol));
    }

    private static Map<String, String> settings(String protocol) {
        return protocol.equals("classic")
                ? Map.of("metadata.max.age.ms", "100")
                : Map.of("metadata.max.age.ms", "100", "group.protocol", protocol);
    }

    private static void createWithView(String source, String view) throws Exception {
        admin.createTopics(List.of(new NewTopic(source, 1, (short) 1), viewOf(source, view)))
                .all()
                .get();
    }

    private static NewTopic viewOf(String source, String name) {
        return new NewTopic(name, Optional.empty(), Optional.empty())
                .configs(Map.of("view.source", source, "view.tags", "de,fr"));
    }

    /** Each record's value is its tag. */
    private static void send(String topic, int partition, String... tags) throws Exception {
        for (String tag : tags) {
            var record = new ProducerRecord<String, String>(topic, partition, null, tag);
            record.headers().add("tag", tag.getBytes(UTF_8));
            producer.send(record).get();
        }
    }
}
