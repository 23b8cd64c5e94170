package dev.headrace.systemtests.ecosystem;

import static dev.headrace.systemtests.ecosystem.Endpoint.PARTITIONS;
import static dev.headrace.systemtests.ecosystem.Endpoint.resultOf;
import static dev.headrace.systemtests.ecosystem.Move.CUSTOMERS;
import static dev.headrace.systemtests.ecosystem.Move.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.KafkaBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/migrating.md: Kafka Connect runs MirrorMaker 2, from Apache Kafka to Headrace and back. */
@Tag("heavy")
@DisabledIfSystemProperty(named = "broker", matches = "kafka")
class MigrationPageTest {
    private static final Map<String, String> SMALL_KAFKA = Map.of(
            "offsets.topic.num.partitions", "1",
            "transaction.state.log.num.partitions", "1",
            "group.initial.rebalance.delay.ms", "100",
            // The page warns that a default from server.properties is not carried over.
            "log.retention.ms", "999999999");

    @RegisterExtension
    final Site site = new Site();

    @TempDir
    Path directory;

    @Test
    @Timeout(900)
    void topicsSettingsAndOffsetsMoveFromKafkaAndBack() throws IOException {
        try (var broker = KafkaBroker.start(SMALL_KAFKA)) {
            Endpoint kafka = site.connect(broker.bootstrap());
            Endpoint headrace = site.endpoint();
            kafka.createTopic(
                    ORDERS,
                    Map.of(
                            "compression.type", "lz4",
                            "segment.index.bytes", "1048576",
                            "unclean.leader.election.enable", "true",
                            "max.decompressed.message.bytes", "10000000"));
            kafka.createTopic(CUSTOMERS, Map.of("cleanup.policy", "compact", "min.insync.replicas", "1"));
            abortARecordInEachPartition(kafka);

            moveIn(kafka, headrace);
            assertThat(Move.settingsOf(headrace, ORDERS))
                    .isEqualTo(Map.of(
                            "compression.type", "lz4",
                            "segment.index.bytes", "1048576",
                            "max.message.bytes", "2000000"));
            assertThat(Move.settingsOf(headrace, CUSTOMERS)).isEqualTo(Map.of("cleanup.policy", "compact"));

            Map<String, String> carried = Move.settingsOf(headrace, ORDERS);
            Map.of(
                            "durability",
                            "page-cache",
                            "accept.reads",
                            "true",
                            "placement.keep.manual",
                            "false",
                            "view.tag.header",
                            "kind")
                    .forEach((name, value) -> Move.set(headrace, ORDERS, name, value));
            resultOf(kafka.admin().deleteConsumerGroups(Move.GROUPS).all());
            resultOf(kafka.admin().deleteTopics(Move.TOPICS).all());

            moveBack(headrace, kafka);
            carried.put("max.message.bytes", "3000000");
            assertThat(Move.settingsOf(kafka, ORDERS)).isEqualTo(carried);
            assertThat(Move.settingsOf(kafka, CUSTOMERS)).isEqualTo(Move.settingsOf(headrace, CUSTOMERS));
        }
    }

    /** Two workers, since it is Headrace that holds their group and their topics. */
    private void moveIn(Endpoint kafka, Endpoint headrace) throws IOException {
        var recipe = new Recipe(kafka.bootstrap(), headrace.bootstrap());
        try (var first = new ConnectWorker(site, "in-1", recipe, directory);
                var second = new ConnectWorker(site, "in-2", recipe, directory)) {
            second.awaitReady();
            new Move(site, kafka, headrace, first).carryOut(recipe, "2000000");
        }
    }

    private void moveBack(Endpoint headrace, Endpoint kafka) throws IOException {
        var recipe = new Recipe(headrace.bootstrap(), kafka.bootstrap());
        try (var worker = new ConnectWorker(site, "back", recipe, directory)) {
            new Move(site, headrace, kafka, worker).carryOut(recipe, "3000000");
        }
    }

    /** These must not be copied, and they make the offsets differ from the first record on. */
    private static void abortARecordInEachPartition(Endpoint kafka) {
        try (var producer = kafka.producer(Map.of("transactional.id", "regretful"))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int partition = 0; partition < PARTITIONS; partition++) {
                resultOf(producer.send(new ProducerRecord<>(ORDERS, partition, "aborted", "aborted")));
            }
            producer.abortTransaction();
        }
    }
}
