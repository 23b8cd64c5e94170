package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_CONFIGS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.protocol.ApiKeys.INCREMENTAL_ALTER_CONFIGS;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_CONFIG_RESOURCES;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.protocol.ApiKeys;

/** DescribeConfigs, AlterConfigs, IncrementalAlterConfigs and ListConfigResources. */
final class ConfigScenarios {
    private static final int TOPIC = 2;
    private static final int BROKER = 4;
    private static final int BROKER_LOGGER = 8;
    private static final int CLIENT_METRICS = 16;
    private static final int GROUP = 32;
    private static final int UNKNOWN_TYPE = 99;

    private static final int SET = 0;
    private static final int DELETE = 1;
    private static final int APPEND = 2;
    private static final int SUBTRACT = 3;

    private ConfigScenarios() {}

    /** From {@code name=value}, or a name alone for a null value. */
    static Fields setting(String text) {
        String[] parts = text.split("=", 2);
        return fields("name: ?, value: ?", parts[0], parts.length == 2 ? parts[1] : null);
    }

    private static Fields resource(int type, String name) {
        return fields("resourceType: ?, resourceName: ?", type, name);
    }

    static Request describe(Topic topic, String... keys) {
        return describe(resource(TOPIC, topic.name()), keys);
    }

    private static Request describe(Fields resource, String... keys) {
        return request(DESCRIBE_CONFIGS, "resources: [?]", resource.with("configurationKeys: ?", List.of(keys)));
    }

    private static Request alter(ApiKeys api, Fields resource, Fields... settings) {
        return request(api, "resources: [?]", resource.with("configs: ?", List.of(settings)));
    }

    private static Request change(Fields resource, int operation, String... settings) {
        return alter(
                INCREMENTAL_ALTER_CONFIGS,
                resource,
                Arrays.stream(settings)
                        .map(text -> setting(text).with("configOperation: ?", operation))
                        .toArray(Fields[]::new));
    }

    /** Kafka replies to a change before its broker has applied it. */
    private static void awaitValue(Script s, Fields resource, String key, String value) {
        s.await(describe(resource, key), reply -> value.equals(reply.text("/results/0/configs/0/value")));
    }

    @Scenario(DESCRIBE_CONFIGS)
    static void topicSettings(Script s) {
        Topic topic = s.createTopic("t", 1, "retention.ms=1000000000", "cleanup.policy=delete");
        Request all = request(
                DESCRIBE_CONFIGS,
                "resources: [?]",
                resource(TOPIC, topic.name()).with("configurationKeys: null"));
        s.compare("all", all);
        s.compare("empty list", describe(topic));
        s.compare("some", describe(topic, "retention.ms", "segment.bytes", "no.such.setting"));
        s.compare("synonyms", all.with("includeSynonyms: true"));
        if (s.version() >= 3) {
            s.compare("documentation", describe(topic, "retention.ms").with("includeDocumentation: true"));
        }
        s.compare("internal topic", describe(s.offsetsTopic(), "cleanup.policy", "compression.type"));
        s.compare("missing topic", describe(Topic.MISSING));
        s.compare("illegal topic", describe(Topic.ILLEGAL));
        s.compare("unknown type", describe(resource(UNKNOWN_TYPE, "x")));
        s.compare(
                "unknown type beside a topic",
                all.with("resources: [?, ?]", resource(UNKNOWN_TYPE, "x"), resource(TOPIC, topic.name())));
        s.compare("no resources", all.with("resources: []"));
    }

    @Scenario(DESCRIBE_CONFIGS)
    static void brokerSettings(Script s) {
        Fields broker = resource(BROKER, Integer.toString(s.nodeId()));
        s.compare("some", describe(broker, "message.max.bytes", "auto.create.topics.enable", "log.cleanup.policy"));
        s.compare("cluster defaults", describe(resource(BROKER, ""), "message.max.bytes"));
        s.compare("another broker", describe(resource(BROKER, "77"), "message.max.bytes"));
        s.compare("not a number", describe(resource(BROKER, "one"), "message.max.bytes"));
    }

    @Scenario(value = DESCRIBE_CONFIGS, newestOnly = true)
    static void otherResources(Script s) {
        s.compare("logger", describe(resource(BROKER_LOGGER, Integer.toString(s.nodeId())), "no.such.logger"));
        s.compare("client metrics", describe(resource(CLIENT_METRICS, "any"), "no.such.setting"));
        s.compare("group", describe(resource(GROUP, "any"), "no.such.setting"));
    }

    @Scenario(value = INCREMENTAL_ALTER_CONFIGS, newestOnly = true)
    static void groupSettings(Script s) {
        Fields group = resource(GROUP, s.name("g"));
        String interval = "consumer.heartbeat.interval.ms";
        s.compare("no number", change(group, SET, interval + "=often"));
        s.compare("above the maximum", change(group, SET, interval + "=15001"));
        s.compare("session below the minimum", change(group, SET, "consumer.session.timeout.ms=44999"));
        s.compare("unknown", change(group, SET, "no.such.setting=1"));
        s.compare("before the group exists", change(group, SET, interval + "=7000"));
        awaitValue(s, group, interval, "7000");
        s.compare("described", describe(group, interval, "consumer.session.timeout.ms"));
        Heartbeater member = new Heartbeater(s, s.name("g"), "a", s.createTopic("t", 1));
        member.send(member.join()).awaitShare(1);
        s.await(member.heartbeat(), reply -> reply.number("/heartbeatIntervalMs") == 7000);
    }

    @Scenario(ALTER_CONFIGS)
    static void replacingSettings(Script s) {
        Topic topic = s.createTopic("t", 1, "retention.ms=1000000000");
        Fields resource = resource(TOPIC, topic.name());
        Fields good = setting("retention.bytes=5000000");
        for (String bad : List.of("no.such.setting=1", "retention.ms=soon", "retention.ms")) {
            s.compare(bad, alter(ALTER_CONFIGS, resource, setting(bad), good));
        }
        s.compare("setting twice", alter(ALTER_CONFIGS, resource, good, good));
        badResources(s, ALTER_CONFIGS, good);
        s.compare(
                "validate only",
                alter(ALTER_CONFIGS, resource, setting("segment.ms=9000000")).with("validateOnly: true"));
        s.compare("unchanged", describe(topic, "retention.ms", "retention.bytes", "segment.ms"));
        s.compare("replaced", alter(ALTER_CONFIGS, resource, good));
        awaitValue(s, resource, "retention.bytes", "5000000");
        s.compare("described", describe(topic, "retention.ms", "retention.bytes", "segment.ms"));
        s.compare("cleared", alter(ALTER_CONFIGS, resource));
        awaitValue(s, resource, "retention.bytes", "-1");
    }

    private static void badResources(Script s, ApiKeys api, Fields setting) {
        s.compare("missing topic", alter(api, resource(TOPIC, Topic.MISSING.name()), setting));
        s.compare("illegal topic", alter(api, resource(TOPIC, Topic.ILLEGAL.name()), setting));
        s.compare("unnamed topic", alter(api, resource(TOPIC, ""), setting));
        s.compare("unknown type", alter(api, resource(UNKNOWN_TYPE, "x"), setting));
        s.compare("another broker", alter(api, resource(BROKER, "77"), setting("message.max.bytes=2000000")));
        s.compare("broker not a number", alter(api, resource(BROKER, "one"), setting("message.max.bytes=2000000")));
        s.compare("no resources", request(api, ""));
    }

    @Scenario(INCREMENTAL_ALTER_CONFIGS)
    static void changingSettings(Script s) {
        Topic topic = s.createTopic("t", 1, "retention.ms=1000000000");
        Fields resource = resource(TOPIC, topic.name());
        badResources(s, INCREMENTAL_ALTER_CONFIGS, setting("segment.ms=9000000"));
        // AlterConfigs has no such step, because Kafka never replies to it.
        Fields filled = resource.with("configs: [?]", setting("segment.ms=9000000"));
        s.compare("resource twice", request(INCREMENTAL_ALTER_CONFIGS, "resources: [?, ?]", filled, filled));
        s.compare(
                "unknown type beside a topic",
                request(
                        INCREMENTAL_ALTER_CONFIGS,
                        "validateOnly: true, resources: [?, ?]",
                        resource(UNKNOWN_TYPE, "x"),
                        filled));
        s.compare("one good, one bad", change(resource, SET, "segment.ms=9000000", "retention.ms=soon"));
        s.compare("null value", change(resource, SET, "retention.ms"));
        s.compare("setting twice", change(resource, SET, "segment.ms=9000000", "segment.ms=8000000"));
        s.compare("unknown operation", change(resource, 9, "segment.ms=9000000"));
        s.compare("append to a number", change(resource, APPEND, "retention.ms=1"));
        s.compare("append nonsense", change(resource, APPEND, "cleanup.policy=shred"));
        s.compare("delete what is not set", change(resource, DELETE, "segment.bytes"));
        s.compare("delete an unknown setting", change(resource, DELETE, "no.such.setting"));
        s.compare("validate only", change(resource, SET, "segment.ms=9000000").with("validateOnly: true"));
        s.compare("append", change(resource, APPEND, "cleanup.policy=compact"));
        s.compare("append again", change(resource, APPEND, "cleanup.policy=compact"));
        awaitValue(s, resource, "cleanup.policy", "delete,compact");
        s.compare("subtract", change(resource, SUBTRACT, "cleanup.policy=delete"));
        s.compare("delete", change(resource, DELETE, "retention.ms"));
        s.compare("set", change(resource, SET, "retention.bytes= 5000000 "));
        awaitValue(s, resource, "retention.bytes", "5000000");
        s.compare("described", describe(topic, "retention.ms", "retention.bytes", "segment.ms", "cleanup.policy"));
    }

    @Scenario(value = INCREMENTAL_ALTER_CONFIGS, newestOnly = true)
    static void valuesAtTheirLimits(Script s) {
        Fields resource = resource(TOPIC, s.createTopic("t", 1).name());
        String settings = """
                cleanup.policy= cleanup.policy=Compact cleanup.policy=delete,delete cleanup.policy=compact,delete
                compression.type=none compression.type=GZIP compression.type=producer
                compression.gzip.level=0 compression.gzip.level=9 compression.gzip.level=10
                compression.lz4.level=0 compression.lz4.level=17 compression.zstd.level=22 compression.zstd.level=23
                delete.retention.ms=-1 delete.retention.ms=0 max.compaction.lag.ms=0 max.compaction.lag.ms=1
                min.compaction.lag.ms=-1 min.cleanable.dirty.ratio=1 min.cleanable.dirty.ratio=1.1
                max.message.bytes=-1 max.message.bytes=0 max.message.bytes=2147483648
                message.timestamp.type=createtime message.timestamp.after.max.ms=-1 message.timestamp.before.max.ms=0
                min.insync.replicas=0 min.insync.replicas=5 retention.bytes=-2 retention.ms=-2 retention.ms=-1
                retention.ms=1.5 retention.ms= segment.bytes=1048575 segment.bytes=1048576 segment.ms=0 segment.ms=1
                segment.jitter.ms=-1 index.interval.bytes=-1 flush.messages=0 flush.messages=1 flush.ms=-1
                preallocate=TRUE preallocate=yes unclean.leader.election.enable=false message.format.version=3.0
                """;
        for (String setting : settings.strip().split("\\s+", -1)) {
            s.compare(setting, change(resource, SET, setting).with("validateOnly: true"));
        }
        s.compare(
                "lags the wrong way round",
                change(resource, SET, "min.compaction.lag.ms=10", "max.compaction.lag.ms=5"));
    }

    @Scenario(value = INCREMENTAL_ALTER_CONFIGS, newestOnly = true)
    static void settingsThatCannotBeHonoured(Script s) {
        Fields topic = resource(TOPIC, s.createTopic("t", 1).name());
        Fields node = resource(BROKER, Integer.toString(s.nodeId()));
        String dryRun = "validateOnly: true";
        s.compare(
                "unclean elections",
                change(topic, SET, "unclean.leader.election.enable=true").with(dryRun));
        s.compare(
                "throttles",
                change(topic, SET, "leader.replication.throttled.replicas=*").with(dryRun));
        s.compare("one broker", change(node, SET, "message.max.bytes=2000000").with(dryRun));
        s.compare(
                "unknown to brokers",
                change(resource(BROKER, ""), SET, "no.such.setting=1").with(dryRun));
    }

    @Scenario(value = INCREMENTAL_ALTER_CONFIGS, alone = true)
    static void clusterDefaults(Script s) {
        Topic topic = s.createTopic("t", 1);
        Fields cluster = resource(BROKER, "");
        Fields resource = resource(TOPIC, topic.name());
        s.compare("bad value", change(cluster, SET, "message.max.bytes=large"));
        s.compare("fixed setting", change(cluster, SET, "node.id=5"));
        s.compare("set", change(cluster, SET, "message.max.bytes=2000000"));
        awaitValue(s, resource, "max.message.bytes", "2000000");
        s.compare("on the cluster", describe(cluster, "message.max.bytes").with("includeSynonyms: true"));
        s.compare("on a topic", describe(topic, "max.message.bytes").with("includeSynonyms: true"));
        s.compare("delete", change(cluster, DELETE, "message.max.bytes"));
        awaitValue(s, resource, "max.message.bytes", "1048588");
    }

    @Scenario(LIST_CONFIG_RESOURCES)
    static void resources(Script s) {
        s.createTopic("t", 1);
        s.compareListing("default types", request(LIST_CONFIG_RESOURCES, ""));
        if (s.version() >= 1) {
            s.compareListing("topics", request(LIST_CONFIG_RESOURCES, "resourceTypes: [?]", TOPIC));
            s.compare("brokers", request(LIST_CONFIG_RESOURCES, "resourceTypes: [?]", BROKER));
            s.compare("others", request(LIST_CONFIG_RESOURCES, "resourceTypes: [?, ?]", CLIENT_METRICS, GROUP));
            s.compare("unknown type", request(LIST_CONFIG_RESOURCES, "resourceTypes: [?]", UNKNOWN_TYPE));
        }
    }
}
