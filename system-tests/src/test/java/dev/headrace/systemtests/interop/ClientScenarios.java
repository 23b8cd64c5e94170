package dev.headrace.systemtests.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.CompactedTopic;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every client must be able to do. A subclass names its clients in a static method {@code clients}. */
abstract class ClientScenarios {
    static final int GROUP_PARTITIONS = 6;

    /** The start, a batch's removed last record, emptied batches, a batch's removed tail, and a removed batch. */
    private static final List<Long> OFFSETS_IN_GAPS = List.of(0L, 6L, 7L, 10L, 12L, 14L);

    static Broker broker;

    @RegisterExtension
    final Programs programs = new Programs(broker);

    @AutoClose
    final WireClient wire = new WireClient(broker);

    @AutoClose
    final Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrap()));

    @BeforeAll
    static void startBroker() {
        broker = BrokerUnderTest.start(CompactedTopic.BROKER_SETTINGS);
    }

    @AfterAll
    static void closeBroker() {
        broker.close();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("clients")
    void producesAndReadsEveryCodec(Client client) throws Exception {
        var topic = WireTopic.create(wire, 1);
        var ledger = new Ledger(1);
        Program consumer = programs.consumer(client, topic.name(), topic.name());
        Map<CompressionType, Program> producers = new LinkedHashMap<>();
        client.codecs().forEach(codec -> producers.put(codec, programs.producer(client, topic.name(), codec)));

        for (CompressionType codec : client.codecs()) {
            long startOffset = ledger.endOffset();
            List<Message> wave = ledger.nextWave();
            producers.get(codec).send(wave);
            producers.get(codec).finish();

            List<MutableRecordBatch> stored = topic.batches(0).stream()
                    .filter(batch -> batch.baseOffset() >= startOffset)
                    .toList();
            assertThat(stored).extracting(RecordBatch::compressionType).containsOnly(codec);
            assertThat(WireTopic.recordsIn(stored))
                    .map(record -> Message.stored(0, record))
                    .isEqualTo(wave);
        }

        awaitCommitted(topic, 1, ledger.endOffset());
        consumer.finish();
        assertThat(consumer.received()).isEqualTo(ledger.written());

        for (CompressionType codec : client.refusedCodecs()) {
            Program refused = programs.producer(client, topic.name(), codec);
            assertThatThrownBy(() -> refused.send(new Ledger(1).nextWave()))
                    .hasMessageContaining("does not support the compression type");
            assertThat(topic.fetch(0, 0).highWatermark()).isEqualTo(ledger.endOffset());
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("clients")
    void groupReadsEachRecordOnceThroughRebalancesAndARestart(Client client) throws Exception {
        readThroughRebalancesAndARestart(client, name -> programs.consumer(client, name, name));
    }

    /**
     * Members come and go only once everything read is committed. A client may read again what it could not commit, so
     * only then is a record that is read twice the broker's fault.
     */
    void readThroughRebalancesAndARestart(Client client, Function<String, Program> member) throws Exception {
        var topic = WireTopic.create(wire, GROUP_PARTITIONS);
        var ledger = new Ledger(GROUP_PARTITIONS);
        Program producer = programs.producer(client, topic.name(), CompressionType.NONE);
        Program first = member.apply(topic.name());
        readWave(topic, ledger, producer, first);

        Program second = member.apply(topic.name());
        Program third = member.apply(topic.name());
        readWave(topic, ledger, producer, first, second, third);

        first.finish();
        readWave(topic, ledger, producer, second, third);

        broker.restart();
        assertThat(committed(topic)).hasSize(GROUP_PARTITIONS).containsOnly(ledger.endOffset());
        producer.send(ledger.nextWave());
        awaitCommitted(topic, GROUP_PARTITIONS, ledger.endOffset());
        second.finish();
        third.finish();

        List<Message> unread = ledger.nextWave();
        producer.send(unread);
        producer.finish();
        Program successor = member.apply(topic.name());
        awaitCommitted(topic, GROUP_PARTITIONS, ledger.endOffset());
        successor.finish();

        assertThat(byPartition(successor.received())).isEqualTo(unread);
        assertReadOnce(ledger, first, second, third, successor);
    }

    static void assertReadOnce(Ledger ledger, Program... members) {
        assertThat(Stream.of(members).flatMap(member -> member.received().stream()))
                .containsExactlyInAnyOrderElementsOf(ledger.written());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("clients")
    void readsACompactedLogToItsEndFromEveryKindOfGap(Client client) throws Exception {
        var log = new CompactedTopic(wire, OFFSETS_IN_GAPS.size());
        String name = log.topic().name();
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        List<Message> expected = new ArrayList<>();
        for (int partition = 0; partition < OFFSETS_IN_GAPS.size(); partition++) {
            starts.put(new TopicPartition(name, partition), new OffsetAndMetadata(OFFSETS_IN_GAPS.get(partition)));
            for (CompactedTopic.Kept kept : log.keptFrom(OFFSETS_IN_GAPS.get(partition))) {
                expected.add(new Message(partition, kept.offset(), kept.key(), kept.value(), List.of()));
            }
        }
        admin.alterConsumerGroupOffsets(name, starts).all().get();

        Program consumer = programs.consumer(client, name, name);
        awaitCommitted(log.topic(), starts.size(), log.endOffset());
        consumer.finish();

        assertThat(byPartition(consumer.received())).isEqualTo(expected);
    }

    /** Waits until the members share the topic evenly, then has each read and commit its share of new records. */
    void readWave(WireTopic topic, Ledger ledger, Program producer, Program... members) throws IOException {
        programs.await(members.length + " members share the topic").untilAsserted(() -> {
            List<List<Integer>> shares =
                    Stream.of(members).map(Program::assignment).toList();
            assertThat(shares).allSatisfy(share -> assertThat(share).hasSize(GROUP_PARTITIONS / members.length));
            assertThat(shares.stream().flatMap(List::stream)).doesNotHaveDuplicates();
        });
        List<Message> wave = ledger.nextWave();
        producer.send(wave);
        awaitCommitted(topic, GROUP_PARTITIONS, ledger.endOffset());
        for (Program member : members) {
            List<Integer> share = member.assignment();
            // kcat's output passes through its wrapper, so it can trail the commit.
            programs.await("a member prints its share")
                    .untilAsserted(() -> assertThat(byPartition(member.received()))
                            .filteredOn(wave::contains)
                            .isEqualTo(wave.stream()
                                    .filter(message -> share.contains(message.partition()))
                                    .toList()));
        }
    }

    private void awaitCommitted(WireTopic topic, int partitions, long offset) {
        programs.await("the group commits offset " + offset)
                .untilAsserted(
                        () -> assertThat(committed(topic)).hasSize(partitions).containsOnly(offset));
    }

    /** The offsets of the group that is named after the topic. */
    private List<Long> committed(WireTopic topic) throws Exception {
        return admin.listConsumerGroupOffsets(topic.name()).partitionsToOffsetAndMetadata().get().values().stream()
                .map(OffsetAndMetadata::offset)
                .toList();
    }

    /** A stable sort: within a partition, the order of reading shows. */
    private static List<Message> byPartition(List<Message> messages) {
        return messages.stream()
                .sorted(Comparator.comparingInt(Message::partition))
                .toList();
    }
}
