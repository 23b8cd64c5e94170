package dev.headrace.systemtests.quirks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.CompactedTopic;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading a log that compaction has thinned. Apache Kafka itself keeps only the first of these promises. */
class GapQuirksTest {
    @AutoClose
    private static final Broker broker = BrokerUnderTest.start(CompactedTopic.BROKER_SETTINGS);

    @AutoClose
    private static final WireClient wire = new WireClient(broker);

    private static final CompactedTopic log = new CompactedTopic(wire, 1);

    /** The Java client and librdkafka go on from a batch's last offset, whether or not that record is still there. */
    @Test
    void thinnedBatchKeepsItsLastOffset() {
        List<MutableRecordBatch> batches = log.topic().batches(0);

        assertThat(batches)
                .extracting(RecordBatch::baseOffset, RecordBatch::lastOffset)
                .contains(tuple(2L, 6L), tuple(11L, 13L));
        assertThat(WireTopic.recordsIn(batches))
                .map(record ->
                        new CompactedTopic.Kept(record.offset(), Utils.utf8(record.key()), Utils.utf8(record.value())))
                .isEqualTo(log.keptFrom(0));
    }

    /** kafka-go can panic on the second. */
    @ParameterizedTest
    @ValueSource(ints = {1, 150, 300, WireTopic.AMPLE_BYTES})
    void noReplyHasTwoEmptyBatchesInARow(int maxBytes) {
        for (long offset = 0; offset < log.endOffset(); offset++) {
            List<Boolean> empty = fetch(offset, maxBytes).stream()
                    .map(batch -> batch.countOrNull() == 0)
                    .toList();

            assertThat(empty)
                    .as("which batches are empty, from offset %d", offset)
                    .doesNotContainSequence(true, true);
        }
    }

    /** Older sarama, kafka-python and kafkajs move on only past a record, so they would repeat the fetch for ever. */
    @ParameterizedTest
    @ValueSource(ints = {1, 150, 300, WireTopic.AMPLE_BYTES})
    void everyReplyHasTheNextRecordThatExists(int maxBytes) {
        for (long offset = 0; offset < log.endOffset(); offset++) {
            long start = offset;
            Optional<Long> first = WireTopic.recordsIn(fetch(offset, maxBytes)).stream()
                    .map(Record::offset)
                    .filter(found -> found >= start)
                    .findFirst();

            assertThat(first)
                    .as("the first record from offset %d", offset)
                    .contains(log.keptFrom(offset).get(0).offset());
        }
    }

    private static List<MutableRecordBatch> fetch(long offset, int maxBytes) {
        var request = log.topic().fetchRequest(WireTopic.at(0, offset, maxBytes));
        return WireTopic.batchesIn(log.topic().fetch(request, 11).get(0));
    }
}
