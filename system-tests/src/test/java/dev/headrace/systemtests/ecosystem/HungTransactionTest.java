package dev.headrace.systemtests.ecosystem;

import static dev.headrace.systemtests.ecosystem.Endpoint.resultOf;
import static java.util.stream.Collectors.joining;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.KafkaTools;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An unclean election loses the marker of a transaction, and an operator ends it with {@code kafka-transactions.sh}. */
@Tag("heavy")
class HungTransactionTest {
    private static final String TOPIC = "ledger";
    private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
    private static final String WHERE = " --topic ledger --partition 0";
    private static final String FIND_HANGING = "find-hanging --max-transaction-timeout 0 --topic ledger";

    @RegisterExtension
    final Site site = new Site();

    @Test
    void kafkasToolFindsAndAbortsItAndLeavesALiveOneAlone() {
        Endpoint nodes = site.endpoint();
        var topic = new NewTopic(TOPIC, 1, (short) 2).configs(Map.of("min.insync.replicas", "1"));
        resultOf(nodes.admin().createTopics(List.of(topic)).all());
        nodes.send(List.of(record("before")));
        hangATransaction();
        nodes.send(List.of(record("behind")));
        Tail reader = nodes.tail(TOPIC, READ_COMMITTED);

        try (var live = begin("live")) {
            String hungId = Long.toString(describe("hung").producerId());
            String liveId = Long.toString(describe("live").producerId());
            assertThat(reader.readToEnd()).map(ConsumerRecord::value).containsExactly("before");

            // The restarted nodes are taking their coordinators back, and a list that is made meanwhile may be off.
            site.await("both are listed")
                    .untilAsserted(
                            () -> assertThat(columns("list", "TransactionalId", "ProducerId", "TransactionState"))
                                    .containsExactlyInAnyOrder(
                                            "hung " + hungId + " CompleteAbort", "live " + liveId + " Ongoing"));
            assertThat(columns("describe --transactional-id live", "ProducerId", "TransactionState", "TopicPartitions"))
                    .containsExactly(liveId + " Ongoing ledger-0");
            assertThat(columns("describe-producers" + WHERE, "ProducerId", "CurrentTransactionStartOffset"))
                    .contains(hungId + " 1", liveId + " 3");
            assertThat(columns(FIND_HANGING, "Topic", "Partition", "ProducerId", "StartOffset"))
                    .containsExactly("ledger 0 " + hungId + " 1");

            tool("abort --start-offset 1" + WHERE);

            assertThat(columns(FIND_HANGING, "ProducerId")).isEmpty();
            assertThat(reader.readToEnd()).map(ConsumerRecord::value).containsExactly("before", "behind");
            live.commitTransaction();
        }
        reader.readAtLeast(3);
        assertThat(reader.readToEnd()).map(ConsumerRecord::value).containsExactly("before", "behind", "live");
    }

    /** The follower gets the record, is away for the marker, and is then made leader. */
    private void hangATransaction() {
        List<Node> replicas = partition().replicas();
        Broker leader = site.cluster().processOf(replicas.get(0));
        Broker follower = site.cluster().processOf(replicas.get(1));
        try (var hung = begin("hung")) {
            Health.awaitWhole(site.cluster());
            follower.stop();
            hung.abortTransaction();
            site.await("the marker is written")
                    .until(() -> describe("hung").state() == TransactionState.COMPLETE_ABORT);
        }
        leader.kill();
        follower.restart();
        site.await("the follower leads")
                .ignoreException(IllegalStateException.class)
                .until(() -> {
                    resultOf(site.endpoint()
                            .admin()
                            .electLeaders(ElectionType.UNCLEAN, Set.of(PARTITION))
                            .partitions());
                    return replicas.get(1).equals(partition().leader());
                });
        leader.restart();
        Health.awaitWhole(site.cluster());
    }

    /** A producer whose open transaction holds its id as a record. */
    private KafkaProducer<String, String> begin(String id) {
        var producer = site.endpoint().producer(Map.of("transactional.id", id, "transaction.timeout.ms", 600_000));
        producer.initTransactions();
        producer.beginTransaction();
        resultOf(producer.send(record(id)));
        return producer;
    }

    private static ProducerRecord<String, String> record(String value) {
        return new ProducerRecord<>(TOPIC, value);
    }

    private TopicPartitionInfo partition() {
        return site.endpoint().partitionsOf(TOPIC).get(0);
    }

    private TransactionDescription describe(String id) {
        return resultOf(
                site.endpoint().admin().describeTransactions(List.of(id)).description(id));
    }

    /** The rows of the table that a command prints, each reduced to the columns with these headings. */
    private List<String> columns(String commandLine, String... headings) {
        List<List<String>> table = tool(commandLine)
                .lines()
                .map(line -> List.of(line.strip().split("\\s+", -1)))
                .toList();
        assertThat(table.get(0)).contains(headings);
        return table.stream()
                .skip(1)
                .map(row -> Stream.of(headings)
                        .map(heading -> row.get(table.get(0).indexOf(heading)))
                        .collect(joining(" ")))
                .toList();
    }

    private String tool(String commandLine) {
        String words = "--bootstrap-server " + site.endpoint().bootstrap() + " " + commandLine;
        return KafkaTools.run(KafkaTools.TRANSACTIONS, words.split(" ", -1)).requireSuccess();
    }
}
