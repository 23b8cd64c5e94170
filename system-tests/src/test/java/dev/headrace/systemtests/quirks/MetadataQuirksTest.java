package dev.headrace.systemtests.quirks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataQuirksTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start(Map.of("message.max.bytes", "2000000"));

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    /** Version 0 has no null. kafka-python probes with it, and sarama uses it unless told a newer version. */
    @Test
    void emptyTopicListMeansAllTopicsInVersionZero() {
        var topic = WireTopic.create(wire, 1);

        assertThat(topicsListed(List.of(), 0)).contains(topic.name());
    }

    /** The Java admin client and librdkafka ask for no topics when they want only the brokers. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4, 9, 13})
    void laterNullMeansAllTopicsAndEmptyMeansNone(int version) {
        var topic = WireTopic.create(wire, 1);

        assertThat(topicsListed(null, version)).contains(topic.name());
        assertThat(topicsListed(List.of(), version)).isEmpty();
    }

    /** kafkajs and sarama programs, and most test suites, produce as soon as the creation returns. */
    @Test
    void createdTopicIsReadyOnAnyConnectionWhenTheCreationReturns() {
        try (var other = new WireClient(broker)) {
            for (int round = 0; round < 10; round++) {
                var created = WireTopic.createWithoutWaiting(wire, 8, Map.of());
                var topic = new WireTopic(other, created.name(), created.id());

                assertThat(topic.append(7, WireTopic.batchOf("first"))).isZero();
                var request = new MetadataRequestData()
                        .setAllowAutoTopicCreation(false)
                        .setTopics(List.of(new MetadataRequestTopic().setName(topic.name())));
                var metadata = other.call(request, 12, MetadataResponseData.class);
                assertThat(metadata.topics().find(topic.name()).partitions())
                        .hasSize(8)
                        .allSatisfy(partition -> assertThat(metadata.brokers().find(partition.leaderId()))
                                .isNotNull());
            }
        }
    }

    /** Spring's KafkaAdmin, ksqlDB and Kafka Connect read the cluster id at start-up, and fail on null. */
    @Test
    void clusterIdIsTheSameInEveryReplyAndAfterARestart() {
        String clusterId = wire.call(new MetadataRequestData(), 2, MetadataResponseData.class)
                .clusterId();

        broker.restart();

        assertThat(clusterId).isNotBlank();
        try (var again = new WireClient(broker)) {
            assertThat(again.call(new MetadataRequestData(), 13, MetadataResponseData.class)
                            .clusterId())
                    .isEqualTo(clusterId);
            assertThat(again.call(new DescribeClusterRequestData(), 0, DescribeClusterResponseData.class)
                            .clusterId())
                    .isEqualTo(clusterId);
        }
    }

    /** Kafka Connect refuses to start unless it can read {@code cleanup.policy} on its topics, set there or not. */
    @Test
    void everyEffectiveTopicConfigComesWithItsSource() throws Exception {
        var topic = WireTopic.create(wire, 1, Map.of("retention.ms", "86400000"));
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());

        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()))) {
            Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);

            assertThat(config.entries())
                    .extracting(ConfigEntry::name, ConfigEntry::value, ConfigEntry::source)
                    .contains(
                            tuple("retention.ms", "86400000", ConfigSource.DYNAMIC_TOPIC_CONFIG),
                            tuple("cleanup.policy", "delete", ConfigSource.DEFAULT_CONFIG),
                            tuple("retention.bytes", "-1", ConfigSource.DEFAULT_CONFIG),
                            tuple("message.timestamp.type", "CreateTime", ConfigSource.DEFAULT_CONFIG));
            // Kafka takes this from the broker's file, and Headrace stores it as a setting of the cluster.
            assertThat(config.get("max.message.bytes").value()).isEqualTo("2000000");
            assertThat(config.get("max.message.bytes").source())
                    .isIn(ConfigSource.STATIC_BROKER_CONFIG, ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG);
            assertThat(config.entries()).extracting(ConfigEntry::source).doesNotContain(ConfigSource.UNKNOWN);
        }
    }

    private List<String> topicsListed(@Nullable List<MetadataRequestTopic> asked, int version) {
        return wire
                .call(new MetadataRequestData().setTopics(asked), version, MetadataResponseData.class)
                .topics()
                .stream()
                .map(MetadataResponseTopic::name)
                .toList();
    }
}
