package dev.headrace.server.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Kafka's own clients can and cannot do with a view, apart from reading it. */
class ViewsAsTopicsTest {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private static TestNode node;
    private static Admin admin;

    private final String source = "orders" + NAMES.incrementAndGet();
    private final String view = source + "-eu";
    private final TopicPartition first = new TopicPartition(view, 0);

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(directory, Map.of("offsets.topic.num.partitions", "1"));
        admin = node.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    @BeforeEach
    void createBothInOneRequest() throws Exception {
        var topic = new NewTopic(source, 2, (short) 1).configs(Map.of("cleanup.policy", "compact"));
        admin.createTopics(List.of(viewOf(view, "view.tags", "fr,de"), topic))
                .all()
                .get();
    }

    @Test
    void itIsListedAndDescribedLikeATopicAndGrowsWithItsSource() throws Exception {
        admin.createPartitions(Map.of(source, NewPartitions.increaseTo(3)))
                .all()
                .get();

        TopicDescription described = describe(view);
        assertThat(described.partitions()).hasSize(3).isEqualTo(describe(source).partitions());
        assertThat(described.topicId()).isNotEqualTo(describe(source).topicId());
        assertThat(admin.listTopics().names().get()).contains(view, source);
        assertThat(admin.describeTopics(TopicCollection.ofTopicIds(List.of(described.topicId())))
                        .allTopicIds()
                        .get()
                        .values())
                .extracting(TopicDescription::name)
                .containsExactly(view);
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, view);
        Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
        assertThat(List.of("view.source", "view.tags", "view.tag.header", "view.where", "cleanup.policy"))
                .extracting(name -> config.get(name).value())
                .containsExactly(source, "de,fr", "tag", "", "compact");
        // MirrorMaker copies the settings that are not.
        assertThat(config.entries()).allMatch(ConfigEntry::isReadOnly);
    }

    @Test
    void anExpressionIsCompiledAtCreationAlsoInADryRun() throws Exception {
        var dryRun = new CreateTopicsOptions().validateOnly(true);
        assertThatThrownBy(admin.createTopics(List.of(viewOf("bad", "view.where", "value.n > > 1")), dryRun)
                        .all()::get)
                .hasCauseInstanceOf(InvalidConfigurationException.class)
                .hasMessageContaining("column 11");

        var tried = admin.createTopics(List.of(viewOf("good", "view.where", "value.n > 1")), dryRun);
        assertThat(tried.numPartitions("good").get()).isEqualTo(2);
        assertThat(tried.config("good").get().get("view.where").value()).isEqualTo("value.n > 1");
        assertThat(admin.listTopics().names().get()).doesNotContain("bad", "good");
    }

    @Test
    void everyChangeIsRefusedInFavourOfTheSource() throws Exception {
        var edit = new AlterConfigOp(new ConfigEntry("view.tags", "es"), AlterConfigOp.OpType.SET);
        var move = Optional.of(new NewPartitionReassignment(List.of(1)));
        List<Future<?>> changes = List.of(
                admin.createPartitions(Map.of(view, NewPartitions.increaseTo(3)))
                        .all(),
                admin.incrementalAlterConfigs(
                                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, view), List.of(edit)))
                        .all(),
                admin.alterPartitionReassignments(Map.of(first, move)).all(),
                admin.electLeaders(ElectionType.PREFERRED, Set.of(first)).all());

        for (Future<?> change : changes) {
            assertThatThrownBy(change::get)
                    .hasCauseInstanceOf(PolicyViolationException.class)
                    .hasMessageContaining("is a view")
                    .hasMessageContaining("use its source, '" + source + "'");
        }
    }

    @Test
    void recordsAreNeitherWrittenNorDeletedThroughIt() throws Exception {
        var settings = Map.<String, Object>of("bootstrap.servers", node.bootstrap());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(source, 0, "k", "kept")).get();
            assertThatThrownBy(producer.send(new ProducerRecord<>(view, 0, "k", "refused"))::get)
                    .hasCauseInstanceOf(PolicyViolationException.class)
                    .hasMessageContaining("use its source, '" + source + "'");
        }
        assertThatThrownBy(admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(1)))
                        .all()::get)
                .hasCauseInstanceOf(PolicyViolationException.class);

        var stored = new TopicPartition(source, 0);
        assertThat(admin.listOffsets(Map.of(stored, OffsetSpec.earliest()))
                        .partitionResult(stored)
                        .get()
                        .offset())
                .isZero();
        assertThat(admin.listOffsets(Map.of(stored, OffsetSpec.latest()))
                        .partitionResult(stored)
                        .get()
                        .offset())
                .isOne();
    }

    @Test
    void itHasNeitherTransactionsNorProducersNorReplicasOfItsOwn() throws Exception {
        try (var producer = node.producer(Map.of("transactional.id", view))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThatThrownBy(producer.send(new ProducerRecord<>(view, 0, "k", "refused"))::get)
                    .hasRootCauseInstanceOf(PolicyViolationException.class);
        }
        assertThatThrownBy(admin.describeProducers(List.of(first)).all()::get)
                .hasCauseInstanceOf(PolicyViolationException.class);
        assertThat(admin.describeLogDirs(List.of(1))
                        .allDescriptions()
                        .get()
                        .get(1)
                        .values())
                .singleElement()
                .satisfies(directory -> assertThat(directory.replicaInfos())
                        .containsKey(new TopicPartition(source, 0))
                        .doesNotContainKey(first));
    }

    @Test
    void offsetsAreTheViewsOwnSurviveARestartAndGoWithIt() throws Exception {
        var ofSource = new TopicPartition(source, 0);
        admin.alterConsumerGroupOffsets(
                        view, Map.of(first, new OffsetAndMetadata(7), ofSource, new OffsetAndMetadata(3)))
                .all()
                .get();
        TopicDescription before = describe(view);
        node.restart();
        assertThat(describe(view).topicId()).isEqualTo(before.topicId());
        assertThat(offsets().get(first).offset()).isEqualTo(7);

        assertThatThrownBy(admin.deleteTopics(List.of(source)).all()::get)
                .hasCauseInstanceOf(PolicyViolationException.class)
                .hasMessageContaining("has views: " + view);
        admin.deleteTopics(List.of(view)).all().get();
        admin.createTopics(List.of(viewOf(view, "view.tags", "es"))).all().get();
        assertThat(offsets()).containsOnlyKeys(ofSource);

        admin.deleteTopics(List.of(source, view)).all().get();
        assertThat(admin.listTopics().names().get()).doesNotContain(view, source);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() throws Exception {
        return admin.listConsumerGroupOffsets(view)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private NewTopic viewOf(String name, String filter, String value) {
        return new NewTopic(name, Optional.empty(), Optional.empty())
                .configs(Map.of("view.source", source, filter, value));
    }

    private static TopicDescription describe(String name) throws Exception {
        return admin.describeTopics(List.of(name)).allTopicNames().get().get(name);
    }
}
