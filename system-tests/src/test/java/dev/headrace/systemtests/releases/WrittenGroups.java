package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** A group of each kind, and offsets in transactions. It is closed once the node is dead, so that nobody leaves. */
final class WrittenGroups implements AutoCloseable {
    private static final String HALF_AN_HOUR_MS = "1800000";
    private static final TopicPartition JOBS = new TopicPartition("jobs", 0);

    private final Superuser user;
    private final List<Runnable> closers = new ArrayList<>();

    WrittenGroups(Superuser user) {
        this.user = user;
    }

    void write() throws Exception {
        classic();
        WrittenMetadata.set(
                user, ConfigResource.Type.GROUP, "assigned", "consumer.session.timeout.ms", HALF_AN_HOUR_MS);
        var assigned = member("assigned", Map.of("group.protocol", "consumer"), List.of("jobs"));
        assigned.commitSync(Map.of(JOBS, new OffsetAndMetadata(2, "two")));
        transactions();
        claimed();
    }

    /** Its policy then takes one of its two topics away. */
    private void classic() {
        var member = member(
                "classic",
                Map.of(
                        "group.protocol",
                        "classic",
                        "session.timeout.ms",
                        HALF_AN_HOUR_MS,
                        "heartbeat.interval.ms",
                        "200"),
                List.of("jobs", "codecs"));
        user.call("POST", "/groups/classic/policy", "{'allowedTopics': ['jobs']}");
        awaitAssignment(member, 1);
        member.commitSync(Map.of(JOBS, new OffsetAndMetadata(1, "one")));
    }

    private KafkaConsumer<String, String> member(String group, Map<String, String> more, List<String> topics) {
        var settings = new HashMap<>(more);
        settings.putAll(Map.of(
                "group.id",
                group,
                "client.id",
                group + "-client",
                "enable.auto.commit",
                "false",
                "max.poll.interval.ms",
                HALF_AN_HOUR_MS));
        var member = user.consumer(settings);
        closers.add(() -> member.close(CloseOptions.timeout(Duration.ZERO)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP)));
        member.subscribe(topics);
        awaitAssignment(member, topics.size());
        return member;
    }

    private static void awaitAssignment(KafkaConsumer<String, String> member, int partitions) {
        eventually("an assignment").until(() -> {
            member.poll(Duration.ofMillis(100));
            return member.assignment().size() == partitions;
        });
    }

    /** One commits an offset, and the next stays open with another. */
    @SuppressWarnings("removal") // There is no other way to name a group without being its member.
    private void transactions() throws Exception {
        var producer = user.producer(Map.of("transactional.id", "open", "transaction.timeout.ms", "900000"));
        closers.add(() -> producer.close(Duration.ZERO));
        var group = new ConsumerGroupMetadata("relay");
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("transfers", "committed")).get();
        producer.sendOffsetsToTransaction(Map.of(JOBS, new OffsetAndMetadata(3, "three")), group);
        producer.commitTransaction();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("transfers", "open")).get();
        producer.sendOffsetsToTransaction(Map.of(JOBS, new OffsetAndMetadata(4, "four")), group);
    }

    /** One is deleted with its view, one is paused and reads by tags, and one waits for a coordinated start. */
    private void claimed() {
        user.call("PUT", "/groups/deleted/members/a", "{'topics': [{'name': 'jobs', 'tags': ['us']}]}");
        user.call("DELETE", "/groups/deleted/members/a", "");
        user.call("DELETE", "/groups/deleted", "");
        eventually("the end of its view")
                .until(() -> user.get("/views?source=jobs").path("views").isEmpty());
        user.call(
                "PUT",
                "/groups/claimed/members/a",
                "{'topics': [{'name': 'jobs', 'tags': ['de']}], 'sessionTimeoutMs': " + HALF_AN_HOUR_MS + "}");
        user.call("PUT", "/groups/claimed/claims/jobs/0", "{'member': 'a', 'offset': 5}");
        user.call("POST", "/groups/claimed/pause", "{'topics': ['jobs']}");
        eventually("the pause order")
                .until(() -> !user.call("POST", "/groups/claimed/members/a/heartbeat", "")
                        .path("orders")
                        .isEmpty());
        user.call("PUT", "/groups/starting/members/a", """
                {'topics': [{'name': 'jobs'}], 'slots': 2, 'sessionTimeoutMs': 1800000,
                 'start': {'sessionKey': 'restore', 'onConflict': 'smaller',
                           'offsets': [{'topic': 'jobs', 'partition': 0, 'offset': 2}]}}""");
        user.call("POST", "/groups/starting/members/a/heartbeat", "");
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
