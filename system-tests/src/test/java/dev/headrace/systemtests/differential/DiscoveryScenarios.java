package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.API_VERSIONS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_CLUSTER;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_LOG_DIRS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_QUORUM;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_TOPIC_PARTITIONS;
import static org.apache.kafka.common.protocol.ApiKeys.METADATA;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** The APIs by which a client learns what there is. */
final class DiscoveryScenarios {
    private DiscoveryScenarios() {}

    static Request apiVersions() {
        return request(API_VERSIONS, "clientSoftwareName: 'differential', clientSoftwareVersion: '1.0'");
    }

    static Request metadata(String... topics) {
        return request(METADATA, "topics: ?", named(topics));
    }

    private static List<Fields> named(String... topics) {
        return Arrays.stream(topics).map(name -> fields("name: ?", name)).toList();
    }

    @Scenario(API_VERSIONS)
    static void apiVersions(Script s) {
        s.compare("plain", apiVersions());
        s.compare("illegal software name", apiVersions().with("clientSoftwareName: 'two words'"));
        s.compare("empty software version", apiVersions().with("clientSoftwareVersion: ''"));
    }

    @Scenario(value = API_VERSIONS, from = 5)
    static void expectedBroker(Script s) {
        String clusterId = s.prepare(metadata()).text("/clusterId");
        String expecting = "clusterId: ?, nodeId: ?";
        s.compare("right", apiVersions().with(expecting, clusterId, s.nodeId()));
        s.compare("another cluster", apiVersions().with(expecting, "other", s.nodeId()));
        s.compare("another node", apiVersions().with(expecting, clusterId, 77));
        s.compare("cluster alone", apiVersions().with(expecting, clusterId, -1));
        s.compare("node alone", apiVersions().with(expecting, null, s.nodeId()));
    }

    @Scenario(METADATA)
    static void topicsByName(Script s) {
        String name = s.createTopic("t", 3).name();
        s.compare("one", metadata(name));
        s.compare("twice", metadata(name, name));
        s.compare("internal", metadata(s.offsetsTopic().name()));
        s.compare("illegal names", metadata(Topic.ILLEGAL.name(), "", ".", "x".repeat(250)));
        s.compareListing("empty list", metadata());
        if (s.version() >= 1) {
            s.compareListing("null list", request(METADATA, "topics: null"));
        }
        if (s.version() >= 4) {
            s.compare(
                    "without creation",
                    metadata(Topic.MISSING.name(), Topic.ILLEGAL.name(), name).with("allowAutoTopicCreation: false"));
        }
        if (s.version() >= 8) {
            s.compare(
                    "operations",
                    metadata(name, Topic.MISSING.name())
                            .with("allowAutoTopicCreation: false, includeTopicAuthorizedOperations: true")
                            .with("includeClusterAuthorizedOperations: ?", s.version() <= 10));
        }
    }

    @Scenario(value = METADATA, from = 10)
    static void topicsById(Script s) {
        Topic topic = s.createTopic("t", 1);
        String other = s.createTopic("other", 1).name();
        s.compare("known", request(METADATA, "topics: [{name: null, topicId: ?}]", topic.id()));
        s.compare("unknown", request(METADATA, "topics: [{name: null, topicId: ?}]", Topic.MISSING.id()));
        s.compare("with another's name", request(METADATA, "topics: [{name: ?, topicId: ?}]", other, topic.id()));
        s.compare("beside a name", request(METADATA, "topics: [{name: '', topicId: ?}, {name: ?}]", topic.id(), other));
        s.compare("neither", request(METADATA, "topics: [{name: null, topicId: ?}]", Uuid.ZERO_UUID));
    }

    @Scenario(METADATA)
    static void automaticCreation(Script s) {
        String name = s.name("new");
        s.compare("first request", metadata(name));
        s.await(metadata(name), Reply::succeeded);
        s.compare("once created", metadata(name));
    }

    @Scenario(DESCRIBE_CLUSTER)
    static void cluster(Script s) {
        s.compare("plain", request(DESCRIBE_CLUSTER, ""));
        s.compare("operations", request(DESCRIBE_CLUSTER, "includeClusterAuthorizedOperations: true"));
        if (s.version() >= 1) {
            s.compare("controllers", request(DESCRIBE_CLUSTER, "endpointType: 2"));
            s.compare("unknown endpoint type", request(DESCRIBE_CLUSTER, "endpointType: 9"));
        }
        if (s.version() >= 2) {
            s.compare("with fenced brokers", request(DESCRIBE_CLUSTER, "includeFencedBrokers: true"));
        }
    }

    @Scenario(DESCRIBE_QUORUM)
    static void quorum(Script s) {
        String log = "__cluster_metadata";
        String one = "topics: [{topicName: ?, partitions: [{partitionIndex: ?}]}]";
        s.compare("the metadata log", request(DESCRIBE_QUORUM, one, log, 0));
        s.compare("another partition", request(DESCRIBE_QUORUM, one, log, 1));
        s.compare("another topic", request(DESCRIBE_QUORUM, one, Topic.MISSING.name(), 0));
        s.compare(
                "two partitions",
                request(
                        DESCRIBE_QUORUM,
                        "topics: [{topicName: ?, partitions: [{partitionIndex: 0}, {partitionIndex: 1}]}]",
                        log));
        s.compare("nothing", request(DESCRIBE_QUORUM, "topics: []"));
    }

    @Scenario(DESCRIBE_TOPIC_PARTITIONS)
    static void pagesOfPartitions(Script s) {
        String a = s.createTopic("a", 3).name();
        String b = s.createTopic("b", 2).name();
        Request both = request(DESCRIBE_TOPIC_PARTITIONS, "topics: ?", named(b, a));
        String cursor = "cursor: {topicName: ?, partitionIndex: ?}";
        for (int limit : new int[] {-1, 0, 2, 3, 4, 5, 6}) {
            s.compare("limit " + limit, both.with("responsePartitionLimit: ?", limit));
        }
        s.compare("from the middle", both.with(cursor, a, 2));
        s.compare("from the middle, limited", both.with(cursor, a, 1).with("responsePartitionLimit: 1"));
        s.compare("from the second topic", both.with(cursor, b, 0));
        s.compare("from beyond a topic", both.with(cursor, a, 9));
        s.compare("from a negative partition", both.with(cursor, a, -1));
        s.compare("from a topic not asked for", both.with(cursor, "other", 0));
        s.compare("bad names", both.with("topics: ?", named(Topic.MISSING.name(), Topic.ILLEGAL.name(), a, a)));
        s.compare("internal", both.with("topics: ?", named(s.offsetsTopic().name())));
        s.compareListing("all", both.with("topics: []"));
    }

    @Scenario(DESCRIBE_LOG_DIRS)
    static void logDirectories(Script s) {
        Topic topic = s.createTopic("t", 2);
        s.prepare(ProduceScenarios.produce(topic, TestBatch.batch("a", "b")));
        String some = "topics: [{topic: ?, partitions: ?}]";
        s.compare("some", request(DESCRIBE_LOG_DIRS, some, topic, List.of(0, 5)));
        s.compare("no partitions", request(DESCRIBE_LOG_DIRS, some, topic, List.of()));
        s.compare("missing topic", request(DESCRIBE_LOG_DIRS, some, Topic.MISSING, List.of(0)));
        s.compare("no topics", request(DESCRIBE_LOG_DIRS, "topics: []"));
        s.compareListing("all", request(DESCRIBE_LOG_DIRS, "topics: null"));
    }
}
