package dev.headrace.server.api.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stock Admin client against one real node. Each test has its own topics, and undoes cluster-wide changes. */
class AdminClientTest {
    private static final ConfigResource CLUSTER = new ConfigResource(ConfigResource.Type.BROKER, "");
    private static final ConfigResource NODE = new ConfigResource(ConfigResource.Type.BROKER, "1");

    private static TestNode node;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(directory, Map.of("num.partitions", "2", "num.io.threads", "2"));
        admin = node.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    private static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    private static KafkaFuture<Void> create(NewTopic topic) {
        return admin.createTopics(List.of(topic)).all();
    }

    private static NewTopic newTopic(String name) {
        return new NewTopic(name, 1, (short) 1);
    }

    private static TopicDescription describe(String name) throws Exception {
        return admin.describeTopics(List.of(name)).allTopicNames().get().get(name);
    }

    private static Config settingsOf(ConfigResource resource) throws Exception {
        var options = new DescribeConfigsOptions().includeSynonyms(true).includeDocumentation(true);
        return admin.describeConfigs(List.of(resource), options).all().get().get(resource);
    }

    private static KafkaFuture<Void> alter(ConfigResource resource, OpType operation, String name, String value) {
        return admin.incrementalAlterConfigs(
                        Map.of(resource, List.of(new AlterConfigOp(new ConfigEntry(name, value), operation))))
                .all();
    }

    private static void assertRefused(KafkaFuture<?> reply, Errors error, String words) {
        assertThatThrownBy(reply::get)
                .cause()
                .isInstanceOf(error.exception().getClass())
                .hasMessageContaining(words);
    }

    @Test
    void aTopicIsCreatedGrownAndDeleted() throws Exception {
        var created = admin.createTopics(List.of(newTopic("life").configs(Map.of("retention.ms", "1000000"))));
        Uuid id = created.topicId("life").get();
        assertThat(created.config("life").get().get("retention.ms").source())
                .isEqualTo(ConfigSource.DYNAMIC_TOPIC_CONFIG);

        admin.createPartitions(Map.of("life", NewPartitions.increaseTo(3, List.of(List.of(1), List.of(1)))))
                .all()
                .get();
        assertThat(admin.describeTopics(TopicCollection.ofTopicIds(List.of(id)))
                        .allTopicIds()
                        .get()
                        .get(id)
                        .partitions())
                .hasSize(3)
                .allMatch(partition -> partition.leader().port() == node.port());
        try (var producer = node.producer(Map.of("retries", 0, "enable.idempotence", false))) {
            assertThat(producer.send(new ProducerRecord<>("life", 2, "k", "v"))
                            .get()
                            .offset())
                    .isZero();
        }

        admin.deleteTopics(TopicCollection.ofTopicIds(List.of(id))).all().get();
        assertThat(admin.listTopics().names().get()).doesNotContain("life");
        assertRefused(admin.deleteTopics(List.of("life")).all(), Errors.UNKNOWN_TOPIC_OR_PARTITION, "'life'");
    }

    @Test
    void aBadTopicIsRefusedWithTheCause() throws Exception {
        create(newTopic("is.taken")).get();

        assertRefused(create(newTopic("is.taken")), Errors.TOPIC_ALREADY_EXISTS, "already exists");
        assertRefused(create(newTopic("is_taken")), Errors.INVALID_TOPIC_EXCEPTION, "collides");
        assertRefused(create(newTopic("new\nline")), Errors.INVALID_TOPIC_EXCEPTION, "'new\\nline'");
        assertRefused(create(newTopic("__transaction_state")), Errors.INVALID_REQUEST, "reserved");
        assertRefused(create(new NewTopic("bad", 0, (short) 1)), Errors.INVALID_PARTITIONS, "at least 1");
        assertRefused(
                create(new NewTopic("bad", Integer.MAX_VALUE, (short) 1)), Errors.POLICY_VIOLATION, "at most 10000");
        assertRefused(
                create(new NewTopic("bad", 1, (short) 3)), Errors.INVALID_REPLICATION_FACTOR, "the cluster has 1");
        assertRefused(
                create(new NewTopic("bad", Map.of(0, List.of(2)))), Errors.INVALID_REPLICA_ASSIGNMENT, "no node 2");
        assertRefused(create(new NewTopic("bad", Map.of(1, List.of(1)))), Errors.INVALID_REPLICA_ASSIGNMENT, "from 0");
        assertRefused(create(newTopic("bad").configs(Map.of("retention", "1"))), Errors.INVALID_CONFIG, "did you mean");
        assertRefused(admin.deleteTopics(List.of("__consumer_offsets")).all(), Errors.INVALID_REQUEST, "internal");
        assertThat(admin.listTopics().names().get()).doesNotContain("bad", "is_taken");
    }

    @Test
    void validatingChangesNothing() throws Exception {
        create(newTopic("checked")).get();
        var edit = new AlterConfigOp(new ConfigEntry("retention.ms", "1"), OpType.SET);

        var dry = admin.createTopics(List.of(newTopic("dry")), new CreateTopicsOptions().validateOnly(true));
        admin.createPartitions(
                        Map.of("checked", NewPartitions.increaseTo(5)),
                        new CreatePartitionsOptions().validateOnly(true))
                .all()
                .get();
        admin.incrementalAlterConfigs(
                        Map.of(topic("checked"), List.of(edit)), new AlterConfigsOptions().validateOnly(true))
                .all()
                .get();

        assertThat(dry.numPartitions("dry").get()).isEqualTo(1);
        assertThat(admin.listTopics().names().get()).doesNotContain("dry");
        assertThat(describe("checked").partitions()).hasSize(1);
        assertThat(settingsOf(topic("checked")).get("retention.ms").isDefault()).isTrue();
    }

    @Test
    void manyTopicsAreCreatedAtOnceAndDescribedInPages() throws Exception {
        List<String> names = IntStream.range(0, 250).mapToObj(i -> "paged-" + i).toList();
        admin.createTopics(names.stream()
                        .map(name -> new NewTopic(name, 3, (short) 1))
                        .toList())
                .all()
                .get();

        var options = new DescribeTopicsOptions().partitionSizeLimitPerResponse(50);
        assertThat(admin.describeTopics(names, options).allTopicNames().get())
                .containsOnlyKeys(names)
                .allSatisfy((name, topic) -> assertThat(topic.partitions())
                        .extracting(TopicPartitionInfo::partition)
                        .containsExactly(0, 1, 2));

        admin.deleteTopics(names).all().get();
        assertThat(admin.listTopics().names().get()).doesNotContainAnyElementsOf(names);
    }

    @Test
    void aValueShowsWhereItComesFrom() throws Exception {
        create(newTopic("layers")).get();
        alter(CLUSTER, OpType.SET, "log.roll.hours", "1").get();
        ConfigEntry inherited = settingsOf(topic("layers")).get("segment.ms");
        alter(topic("layers"), OpType.SET, "segment.ms", "5000").get();
        ConfigEntry own = settingsOf(topic("layers")).get("segment.ms");
        alter(CLUSTER, OpType.DELETE, "log.roll.hours", null).get();

        assertThat(inherited.value()).isEqualTo("3600000");
        assertThat(inherited.source()).isEqualTo(ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG);
        assertThat(own.synonyms())
                .map(synonym -> synonym.name() + "=" + synonym.value())
                .containsExactly("segment.ms=5000", "log.roll.hours=1");
        assertThat(own.type()).isEqualTo(ConfigEntry.ConfigType.LONG);
        assertThat(own.documentation()).contains("new segment");
    }

    @Test
    void listsAreEditedFromTheValueInForce() throws Exception {
        create(newTopic("lists")).get();

        alter(topic("lists"), OpType.APPEND, "cleanup.policy", "compact").get();
        assertThat(settingsOf(topic("lists")).get("cleanup.policy").value()).isEqualTo("delete,compact");
        alter(topic("lists"), OpType.SUBTRACT, "cleanup.policy", "delete").get();
        assertThat(settingsOf(topic("lists")).get("cleanup.policy").value()).isEqualTo("compact");
        assertRefused(alter(topic("lists"), OpType.APPEND, "retention.ms", "1"), Errors.INVALID_CONFIG, "not a list");
    }

    @Test
    void aNodesOwnSettingsAreShownAndCannotBeChanged() throws Exception {
        ConfigEntry threads = settingsOf(NODE).get("num.io.threads");

        assertThat(List.of(threads.value(), threads.source(), threads.isReadOnly()))
                .containsExactly("2", ConfigSource.STATIC_BROKER_CONFIG, true);
        assertThat(settingsOf(CLUSTER).entries()).extracting(ConfigEntry::name).containsExactly("num.partitions");
        assertRefused(alter(NODE, OpType.SET, "num.io.threads", "3"), Errors.INVALID_REQUEST, "--set");
        assertRefused(alter(NODE, OpType.SET, "num.partitions", "3"), Errors.INVALID_REQUEST, "--entity-default");
    }

    @Test
    void theClusterAndItsResourcesAreListed() throws Exception {
        var cluster = admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true));

        assertThat(cluster.clusterId().get()).hasSize(22);
        assertThat(cluster.nodes().get()).containsExactly(cluster.controller().get());
        assertThat(cluster.authorizedOperations().get())
                .contains(AclOperation.ALTER)
                .doesNotContain(AclOperation.READ);
        assertThat(admin.listConfigResources().all().get()).contains(NODE, topic("__consumer_offsets"));
        assertThat(admin.listTopics().names().get()).doesNotContain("__consumer_offsets");
    }

    @Test
    void aProducerCreatesItsTopic() throws Exception {
        try (var producer = node.producer(Map.of("enable.idempotence", true))) {
            producer.send(new ProducerRecord<>("automatic", "v")).get();
        }
        assertThat(describe("automatic").partitions()).hasSize(2);
    }
}
