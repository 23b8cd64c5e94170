package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading by offset and by time. */
class ReadTest {
    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void recentBatchesAreFoundWithoutIoUntilTheyAreOld() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a", "b", "c");
        long reads = node.disk.reads();
        try (LogSlice slice = log.readRecent(new ReadRange(1, 2, 1_000, false))) {
            assertThat(node.disk.reads()).isEqualTo(reads);
            assertThat(baseOffsets(slice)).containsExactly(1L);
        }

        node.advanceMs(20_000);
        assertThat(log.readRecent(new ReadRange(1, 2, 1_000, false))).isNull();
        assertThat(log.readRecent(new ReadRange(3, 3, 1_000, false)).sizeBytes())
                .isZero();
    }

    @Test
    void aReadKeepsToItsLimits() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a", "b", "c");
        int batchBytes = (int) log.sizeBytes() / 3;

        assertThat(read(log, new ReadRange(0, 3, batchBytes - 1, false))).isEmpty();
        assertThat(read(log, new ReadRange(0, 3, 0, true))).containsExactly(0L);
        assertThat(read(log, new ReadRange(0, 3, 3 * batchBytes - 1, true))).containsExactly(0L, 1L);
        assertThat(read(log, new ReadRange(1, 2, Integer.MAX_VALUE, true))).containsExactly(1L);
        node.complete(log.advanceStart(1));
        assertThat(log.readRecent(new ReadRange(0, 3, 100, true))).isNull();
        assertThatThrownBy(() -> read(log, new ReadRange(0, 3, 100, true)))
                .isInstanceOf(OffsetOutOfRangeException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void emptyBatchesNeverStallOrCrowdAReader(int segmentBytes) throws IOException {
        Log log = node.log(0, TestLogs.settings(true, segmentBytes));
        appendEmpty(log);
        appendEmpty(log);
        TestLogs.append(log, "a");
        appendEmpty(log);
        appendEmpty(log);
        node.settle();

        assertThat(read(log, new ReadRange(0, 5, 1, true))).containsExactly(2L);
        assertThat(read(log, new ReadRange(0, 5, 1_000, true))).startsWith(2L).doesNotContain(4L);
        assertThat(read(log, new ReadRange(3, 5, 1_000, true))).containsExactly(4L);
        assertThat(read(log, new ReadRange(0, 2, 1_000, true))).containsExactly(1L);
    }

    @Test
    void gapsAreSkippedAndBatchesOutOfOrderRefused() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        ByteBuf late = Batches.of("late");
        Batch.place(late, 0, 100, 0);
        log.append(late);
        ByteBuf early = Batches.of("early");
        assertThatThrownBy(() -> log.append(early)).isInstanceOf(IllegalArgumentException.class);
        assertThat(early.refCnt()).isZero();
        node.settle();
        node.cutPower();

        assertThat(read(node.log(0, TestLogs.FSYNC), new ReadRange(7, 101, 1, true)))
                .containsExactly(100L);
    }

    @Test
    void aSliceIsUnchangedByTruncation() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a", "b");
        try (LogSlice slice = log.read(new ReadRange(1, 2, 1_000, true))) {
            node.complete(log.truncateTo(1));
            node.appendEach(log, "B");

            assertThat(TestLogs.text(
                            TestLogs.copy(slice).records().iterator().next().value()))
                    .isEqualTo("b");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void timeLookupsFindTheExactRecord(String codec) throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        long[][] batches = {{10, 90, 20}, {30, 50, 40}, {45, 70, 70}};
        for (int epoch = 0; epoch < batches.length; epoch++) {
            SimpleRecord[] records = LongStream.of(batches[epoch])
                    .mapToObj(time -> Batches.record(time, null, "v"))
                    .toArray(SimpleRecord[]::new);
            TestLogs.append(
                    log,
                    Batches.buffer(
                            MemoryRecords.withRecords(Compression.of(codec).build(), records)),
                    epoch);
        }
        node.settle();

        assertThat(log.firstAtOrAfter(11, 9)).contains(new TimestampMatch(1, 90, 0));
        assertThat(log.firstAtOrAfter(91, 9)).isEmpty();
        assertThat(log.latestByTimestamp(9)).contains(new TimestampMatch(1, 90, 0));
        node.complete(log.advanceStart(2));
        assertThat(log.firstAtOrAfter(0, 9)).contains(new TimestampMatch(2, 20, 0));
        assertThat(log.firstAtOrAfter(41, 9)).contains(new TimestampMatch(4, 50, 1));
        assertThat(log.firstAtOrAfter(51, 7)).isEmpty();
        assertThat(log.latestByTimestamp(9)).contains(new TimestampMatch(7, 70, 2));
        assertThat(log.latestByTimestamp(7)).contains(new TimestampMatch(4, 50, 1));
    }

    private static void appendEmpty(Log log) {
        ByteBuffer header = ByteBuffer.allocate(Batch.HEADER_BYTES);
        DefaultRecordBatch.writeEmptyHeader(
                header, Batch.MAGIC, -1, (short) -1, -1, 0, 0, 0, TimestampType.CREATE_TIME, 0, false, false);
        TestLogs.append(log, Unpooled.wrappedBuffer(header.flip()), 0);
    }

    static List<Long> read(Log log, ReadRange range) throws IOException {
        try (LogSlice slice = log.read(range)) {
            return baseOffsets(slice);
        }
    }

    private static List<Long> baseOffsets(LogSlice slice) throws IOException {
        var offsets = new ArrayList<Long>();
        TestLogs.copy(slice).batches().forEach(batch -> offsets.add(batch.baseOffset()));
        return offsets;
    }
}
