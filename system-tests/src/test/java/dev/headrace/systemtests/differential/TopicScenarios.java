package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.DiscoveryScenarios.metadata;
import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static org.apache.kafka.common.protocol.ApiKeys.CREATE_PARTITIONS;
import static org.apache.kafka.common.protocol.ApiKeys.CREATE_TOPICS;
import static org.apache.kafka.common.protocol.ApiKeys.DELETE_TOPICS;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** CreateTopics, CreatePartitions and DeleteTopics. */
final class TopicScenarios {
    private TopicScenarios() {}

    static Request create(Fields... topics) {
        return request(CREATE_TOPICS, "topics: ?", List.of(topics));
    }

    /** Each setting is {@code name=value}, or a name alone for a null value. */
    static Fields topic(String name, int partitions, String... settings) {
        return fields(
                "name: ?, numPartitions: ?, replicationFactor: 1, configs: ?",
                name,
                partitions,
                Arrays.stream(settings).map(ConfigScenarios::setting).toList());
    }

    static Request delete(Script s, String... names) {
        Request request = request(DELETE_TOPICS, "timeoutMs: 60000");
        return s.version(DELETE_TOPICS) < 6
                ? request.with("topicNames: ?", List.of(names))
                : request.with(
                        "topics: ?",
                        Arrays.stream(names).map(n -> fields("name: ?", n)).toList());
    }

    private static void compareOnceVisible(Script s, String label, String name, int partitions) {
        s.awaitPartitions(name, partitions);
        s.compare(label, metadata(name));
    }

    @Scenario(CREATE_TOPICS)
    static void creation(Script s) {
        String name = s.name("t");
        s.compare("validate only", create(topic(name, 2)).with("validateOnly: true"));
        s.compare("created", create(topic(name, 2, "retention.ms=1000000000", "cleanup.policy=compact")));
        compareOnceVisible(s, "described", name, 2);
        s.compare("exists", create(topic(name, 2)));
        s.compare("exists, validate only", create(topic(name, 2)).with("validateOnly: true"));
        s.compare("defaults", create(topic(s.name("defaults"), -1).with("replicationFactor: -1")));
        compareOnceVisible(s, "defaults described", s.name("defaults"), 1);
        s.compare("twice", create(topic(s.name("d"), 1), topic(s.name("d"), 2), topic(s.name("single"), 1)));
        s.compare("dotted", create(topic(s.name("a.b"), 1)));
        s.compare("collides with the dotted", create(topic(s.name("a_b"), 1)));
        s.compare("no topics", create());
    }

    @Scenario(CREATE_TOPICS)
    static void badTopics(Script s) {
        for (String name : List.of("", ".", "..", "a b", "a/b", "é", "x".repeat(250), "__cluster_metadata")) {
            s.compare("name '" + name + "'", create(topic(name, 1)));
        }
        s.compare("longest name", create(topic("x".repeat(249), 1)).with("validateOnly: true"));
        String name = s.name("t");
        for (int count : new int[] {0, -2, Integer.MAX_VALUE}) {
            s.compare(count + " partitions", create(topic(name, count)));
        }
        for (int count : new int[] {0, -2, 2}) {
            s.compare(count + " replicas", create(topic(name, 1).with("replicationFactor: ?", count)));
        }
        for (String setting : List.of("no.such.setting=1", "retention.ms=soon", "retention.ms", "segment.bytes=1")) {
            s.compare(setting, create(topic(name, 1, setting)));
        }
        s.compare("bad in every way", create(topic(name, 0, "retention.ms=soon").with("replicationFactor: 0")));
    }

    @Scenario(CREATE_TOPICS)
    static void assignedReplicas(Script s) {
        int node = s.nodeId();
        Fields topic = topic(s.name("t"), -1).with("replicationFactor: -1");
        String one = "assignments: [{partitionIndex: ?, brokerIds: ?}]";
        String two = "assignments: [{partitionIndex: ?, brokerIds: [?]}, {partitionIndex: ?, brokerIds: [?]}]";
        s.compare("unknown broker", create(topic.with(one, 0, List.of(77))));
        s.compare("broker twice", create(topic.with(one, 0, List.of(node, node))));
        s.compare("no brokers", create(topic.with(one, 0, List.of())));
        s.compare("not from zero", create(topic.with(one, 1, List.of(node))));
        s.compare("partition twice", create(topic.with(two, 0, node, 0, node)));
        s.compare("with a gap", create(topic.with(two, 0, node, 2, node)));
        s.compare("with a count", create(topic.with(one, 0, List.of(node)).with("numPartitions: 1")));
        s.compare("with a factor", create(topic.with(one, 0, List.of(node)).with("replicationFactor: 1")));
        s.compare("good", create(topic.with(two, 1, node, 0, node)));
        compareOnceVisible(s, "described", s.name("t"), 2);
    }

    static Request grow(Fields... topics) {
        return request(CREATE_PARTITIONS, "timeoutMs: 60000, topics: ?", List.of(topics));
    }

    static Fields to(Topic topic, int count) {
        return fields("topic: ?, count: ?, assignments: null", topic, count);
    }

    @Scenario(CREATE_PARTITIONS)
    static void growth(Script s) {
        Topic topic = s.createTopic("t", 2);
        int node = s.nodeId();
        for (int count : new int[] {2, 1, 0, -1}) {
            s.compare("to " + count, grow(to(topic, count)));
        }
        s.compare("missing topic", grow(to(Topic.MISSING, 3)));
        s.compare("illegal topic", grow(to(Topic.ILLEGAL, 3)));
        s.compare("twice", grow(to(topic, 3), to(topic, 4)));
        s.compare("no topics", grow());
        s.compare("validate only", grow(to(topic, 9)).with("validateOnly: true"));
        String assigned = "assignments: [{brokerIds: ?}]";
        s.compare("too few assignments", grow(to(topic, 4).with(assigned, List.of(node))));
        s.compare("empty assignments", grow(to(topic, 3).with("assignments: []")));
        s.compare("unknown broker", grow(to(topic, 3).with(assigned, List.of(77))));
        s.compare("broker twice", grow(to(topic, 3).with(assigned, List.of(node, node))));
        s.compare("no brokers", grow(to(topic, 3).with(assigned, List.of())));
        s.compare("assigned", grow(to(topic, 3).with(assigned, List.of(node))));
        s.compare("placed", grow(to(topic, 4)));
        compareOnceVisible(s, "described", topic.name(), 4);
        s.compare("new partition takes records", produce(topic, 3, batch("a")));
    }

    @Scenario(value = CREATE_TOPICS, newestOnly = true)
    static void internalTopics(Script s) {
        s.compare("create one that exists", create(topic(s.offsetsTopic().name(), 1)));
        for (String name : List.of("__transaction_state", "__share_group_state")) {
            s.compareAt(4, "create " + name, create(topic(name, 1)).with("validateOnly: true"));
        }
        s.compare("grow", grow(to(s.offsetsTopic(), 99)).with("validateOnly: true"));
    }

    @Scenario(DELETE_TOPICS)
    static void deletion(Script s) {
        Topic topic = s.createTopic("t", 1, "retention.ms=1000000000");
        s.prepare(produce(topic, batch("old")));
        s.compare("twice", delete(s, topic.name(), topic.name()));
        s.compare("no topics", delete(s));
        s.compare("good and bad", delete(s, Topic.MISSING.name(), topic.name(), Topic.ILLEGAL.name(), ""));
        s.awaitDeletion(topic);
        s.compare("again", delete(s, topic.name()));
        s.compare("produce to the deleted", produce(topic, batch("x")));
        Topic again = s.createTopic("t", 1);
        s.compare("created again", metadata(again.name()));
        s.compare("its records are gone", FetchScenarios.fetch(again, 0));
        s.compare("its settings are gone", ConfigScenarios.describe(again, "retention.ms"));
    }

    @Scenario(value = DELETE_TOPICS, from = 6)
    static void deletionById(Script s) {
        Topic topic = s.createTopic("t", 1);
        Request delete = delete(s);
        s.compare("unknown", delete.with("topics: [{topicId: ?}]", Topic.MISSING.id()));
        s.compare("neither name nor id", delete.with("topics: [{topicId: ?}]", Uuid.ZERO_UUID));
        s.compare("name and id", delete.with("topics: [{topic: ?}]", topic));
        s.compare("id twice", delete.with("topics: [{topicId: ?}, {topicId: ?}]", topic.id(), topic.id()));
        s.compare("by name and by id", delete.with("topics: [{name: ?}, {topicId: ?}]", topic.name(), topic.id()));
        s.compare("known", delete.with("topics: [{topicId: ?}]", topic.id()));
    }
}
