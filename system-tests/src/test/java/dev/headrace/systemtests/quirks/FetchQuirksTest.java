package dev.headrace.systemtests.quirks;

import static dev.headrace.systemtests.fixtures.WireTopic.AMPLE_BYTES;
import static dev.headrace.systemtests.fixtures.WireTopic.at;
import static dev.headrace.systemtests.fixtures.WireTopic.batchOf;
import static dev.headrace.systemtests.fixtures.WireTopic.batchesIn;
import static dev.headrace.systemtests.fixtures.WireTopic.valuesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class FetchQuirksTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start();

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    /** sarama's version, kafkajs's, the first with compact fields, and one with topic ids. */
    static List<Integer> versions() {
        return List.of(4, 11, 12, WireTopic.FETCH_VERSION);
    }

    /** librdkafka calls a record set of length -1 a protocol error, and finds a partition's end by the watermarks. */
    @ParameterizedTest
    @MethodSource("versions")
    void fetchAtTheEndHasEmptyRecordsAndTheWatermarks(int version) {
        var topic = WireTopic.create(wire, 2);
        topic.append(0, batchOf("a", "b"));

        var fetched = topic.fetch(topic.fetchRequest(at(0, 2, AMPLE_BYTES), at(1, 0, AMPLE_BYTES)), version);

        assertThat(fetched).allSatisfy(FetchQuirksTest::hasEmptyRecords);
        assertThat(fetched)
                .extracting(FetchQuirksTest::error, PartitionData::highWatermark, PartitionData::lastStableOffset)
                .containsExactly(tuple(Errors.NONE, 2L, 2L), tuple(Errors.NONE, 0L, 0L));
    }

    /** librdkafka and sarama read the record set's length before they look at the error. */
    @ParameterizedTest
    @MethodSource("versions")
    void partitionErrorComesWithEmptyRecords(int version) {
        var topic = WireTopic.create(wire, 1);

        var fetched =
                topic.fetch(topic.fetchRequest(at(9, 0, AMPLE_BYTES)), version).get(0);

        assertThat(error(fetched)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        hasEmptyRecords(fetched);
    }

    /** This error is what makes every consumer apply {@code auto.offset.reset}; without it they wait for ever. */
    @ParameterizedTest
    @MethodSource("versions")
    void fetchBeyondTheEndIsOutOfRange(int version) {
        var topic = WireTopic.create(wire, 1);
        topic.append(0, batchOf("a", "b"));

        var fetched =
                topic.fetch(topic.fetchRequest(at(0, 3, AMPLE_BYTES)), version).get(0);

        assertThat(error(fetched)).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        hasEmptyRecords(fetched);
    }

    /** The Java client and kafka-python never raise their limits, and count on this to make progress (KIP-74). */
    @ParameterizedTest
    @MethodSource("versions")
    void batchOverTheLimitIsSentWholeForTheFirstPartitionWithRecordsOnly(int version) {
        var topic = WireTopic.create(wire, 3);
        topic.append(1, batchOf("a", "b"));
        topic.append(1, batchOf("c"));
        topic.append(2, batchOf("d"));
        var smallPartitionLimits = topic.fetchRequest(at(0, 0, 10), at(1, 0, 10), at(2, 0, 10));
        var smallReplyLimit = topic.fetchRequest(at(0, 0, AMPLE_BYTES), at(1, 0, AMPLE_BYTES), at(2, 0, AMPLE_BYTES))
                .setMaxBytes(10);

        for (FetchRequestData request : List.of(smallPartitionLimits, smallReplyLimit)) {
            assertThat(topic.fetch(request, version))
                    .map(fetched -> valuesIn(batchesIn(fetched)))
                    .containsExactly(List.of(), List.of("a", "b"), List.of());
        }
    }

    /** Java's {@code offsetsForTimes} and {@code kcat -o s@TIME} seek to the answer and skip nothing themselves. */
    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void timeLookupFindsTheFirstRecordAtOrAfterItInsideABatch(CompressionType codec) {
        var topic = WireTopic.create(wire, 1);
        long startMs = System.currentTimeMillis();
        topic.append(0, batchAt(codec, startMs, startMs + 10));
        topic.append(0, batchAt(codec, startMs + 20, startMs + 40, startMs + 30, startMs + 50));

        assertThat(lookUp(topic, startMs - 1)).isEqualTo(new Found(0, startMs));
        assertThat(lookUp(topic, startMs + 10)).isEqualTo(new Found(1, startMs + 10));
        assertThat(lookUp(topic, startMs + 30)).isEqualTo(new Found(3, startMs + 40));
        assertThat(lookUp(topic, startMs + 41)).isEqualTo(new Found(5, startMs + 50));
    }

    /** The Java client turns -1 into null and librdkafka into "the end"; a real offset would pass for a match. */
    @Test
    void timeLookupWithNoMatchGivesMinusOneForOffsetAndTime() {
        var topic = WireTopic.create(wire, 1);
        long nowMs = System.currentTimeMillis();
        assertThat(lookUp(topic, nowMs)).isEqualTo(new Found(-1, -1));

        topic.append(0, batchAt(CompressionType.NONE, nowMs));

        assertThat(lookUp(topic, nowMs + 1)).isEqualTo(new Found(-1, -1));
    }

    private record Found(long offset, long timestampMs) {}

    private Found lookUp(WireTopic topic, long timestampMs) {
        var partition = new ListOffsetsPartition().setTimestamp(timestampMs);
        var request = new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setTopics(List.of(new ListOffsetsTopic().setName(topic.name()).setPartitions(List.of(partition))));
        var found = wire.call(request, 7, ListOffsetsResponseData.class)
                .topics()
                .get(0)
                .partitions()
                .get(0);
        assertThat(Errors.forCode(found.errorCode())).isEqualTo(Errors.NONE);
        return new Found(found.offset(), found.timestamp());
    }

    private static MemoryRecords batchAt(CompressionType codec, long... timestampsMs) {
        return MemoryRecords.withRecords(
                Compression.of(codec).build(),
                LongStream.of(timestampsMs)
                        .mapToObj(time -> new SimpleRecord(time, new byte[1]))
                        .toArray(SimpleRecord[]::new));
    }

    private static Errors error(PartitionData fetched) {
        return Errors.forCode(fetched.errorCode());
    }

    private static void hasEmptyRecords(PartitionData fetched) {
        assertThat(fetched.records()).isNotNull();
        assertThat(fetched.records().sizeInBytes()).isZero();
    }
}
