package dev.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java client's transactions on three nodes, so that most enrolments and markers travel between two of them. */
@Tag("heavy")
class TransactionClientsTest {
    private static final int PARTITIONS = 3;

    private static TestCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path directory) {
        cluster = TestCluster.start(
                directory,
                3,
                TestCluster.heldStill(
                        Map.of("transaction.state.log.num.partitions", "3", "offsets.topic.num.partitions", "3")));
        admin = cluster.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void onlyWhatIsCommittedIsReadAndEachTransactionHasItsOwnEpoch() throws Exception {
        createTopic("mixed");
        try (var producer = producer("mixed", 60_000)) {
            write(producer, "mixed", "first");
            producer.commitTransaction();
            write(producer, "mixed", "second");
            producer.abortTransaction();
            write(producer, "mixed", "third");

            TransactionDescription open = describe("mixed");
            assertThat(open.state()).isEqualTo(TransactionState.ONGOING);
            assertThat(open.producerEpoch()).isEqualTo(2);
            assertThat(open.topicPartitions()).containsExactlyInAnyOrderElementsOf(partitionsOf("mixed"));
            assertThat(admin.listTransactions().all().get())
                    .map(TransactionListing::transactionalId)
                    .contains("mixed");
            producer.commitTransaction();
        }
        assertCommitted("mixed", "first", "third");
    }

    @Test
    void aNewProducerFencesTheOldAndAbortsItsTransaction() throws Exception {
        createTopic("fenced");
        try (var old = producer("fenced", 60_000)) {
            write(old, "fenced", "old");
            try (var successor = producer("fenced", 60_000)) {
                assertThatThrownBy(old::commitTransaction).isInstanceOf(ProducerFencedException.class);
                write(successor, "fenced", "new");
                successor.commitTransaction();
            }
        }
        assertCommitted("fenced", "new");
    }

    @Test
    void aTransactionThatOutlastsItsTimeIsAborted() throws Exception {
        createTopic("slow");
        // The time runs from the enrolment, and the record must be written within it.
        try (var producer = producer("slow", 3_000)) {
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("slow", 0, null, "late")).get();
            awaitState("slow", TransactionState.COMPLETE_ABORT);
            assertThatThrownBy(producer::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }
        assertCommitted("slow");
    }

    @Test
    void anOpenTransactionOutlivesItsCoordinator() throws Exception {
        createTopic("moved");
        try (var producer = producer("moved", 120_000)) {
            write(producer, "moved", "before");
            int coordinator = describe("moved").coordinatorId();
            cluster.stop(coordinator);
            try {
                producer.commitTransaction();
                write(producer, "moved", "after");
                producer.commitTransaction();
            } finally {
                cluster.start(coordinator);
            }
        }
        assertCommitted("moved", "before", "after");
    }

    private static void createTopic(String name) throws Exception {
        admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 3)))
                .all()
                .get();
    }

    private static List<TopicPartition> partitionsOf(String topic) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    private static KafkaProducer<String, String> producer(String id, int timeoutMs) {
        var producer = cluster.producer(Map.of("transactional.id", id, "transaction.timeout.ms", timeoutMs));
        producer.initTransactions();
        return producer;
    }

    /** Begins a transaction, and writes the value to every partition. */
    private static void write(KafkaProducer<String, String> producer, String topic, String value) throws Exception {
        producer.beginTransaction();
        for (int index = 0; index < PARTITIONS; index++) {
            producer.send(new ProducerRecord<>(topic, index, null, value)).get();
        }
    }

    private static TransactionDescription describe(String id) throws Exception {
        return admin.describeTransactions(List.of(id)).description(id).get();
    }

    private static void awaitState(String id, TransactionState... states) {
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThat(describe(id).state()).isIn(List.of(states)));
    }

    /** The topic has the name of its producer's transactional id. */
    private static void assertCommitted(String topic, String... values) {
        awaitState(topic, TransactionState.COMPLETE_COMMIT, TransactionState.COMPLETE_ABORT);
        try (var consumer = cluster.consumer(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 20));
                var uncommitted = cluster.consumer(Map.of())) {
            consumer.assign(partitionsOf(topic));
            Map<TopicPartition, Long> ends = uncommitted.endOffsets(partitionsOf(topic));
            var read = new ArrayList<ConsumerRecord<String, String>>();
            await().atMost(TestCluster.PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(read::add);
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
            for (TopicPartition partition : partitionsOf(topic)) {
                assertThat(read)
                        .filteredOn(record -> record.partition() == partition.partition())
                        .map(ConsumerRecord::value)
                        .containsExactly(values);
            }
        }
    }
}
