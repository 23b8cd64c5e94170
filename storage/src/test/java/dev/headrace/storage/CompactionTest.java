package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
    private static final long NEVER = Long.MAX_VALUE;
    private static final LogSettings.Compaction EAGER = new LogSettings.Compaction(true, 0, 0, NEVER, 10_000);

    private final SimulatedStore node = new SimulatedStore();
    private Log log;

    @AfterEach
    void close() {
        node.close();
    }

    /** Every batch gets a segment of its own. */
    private void open(LogSettings.Compaction compaction) throws IOException {
        log = node.log(0, TestLogs.with(TestLogs.settings(true, 1), compaction));
    }

    /** Appends one batch, of records written as "key=value", or "key" for a tombstone. */
    private void put(String... pairs) {
        TestLogs.append(log, records(pairs));
        node.settle();
    }

    private SimpleRecord[] records(String... pairs) {
        return Stream.of(pairs)
                .map(pair -> pair.split("=", 2))
                .map(pair -> Batches.record(node.clock.wallClockMs(), pair[0], pair.length == 1 ? null : pair[1]))
                .toArray(SimpleRecord[]::new);
    }

    private List<String> after(long delayMs) throws IOException {
        log.markCommitted(log.endOffset());
        node.advanceMs(delayMs);
        return contents();
    }

    private List<String> contents() throws IOException {
        return TestLogs.readAll(log, 1).stream()
                .map(read -> read.key() + (read.value() == null ? "" : "=" + read.value()))
                .toList();
    }

    @Test
    void keepsTheLatestOfEachKeyButStaysBelowTheHighWatermarkAndTheActiveSegment() throws IOException {
        open(EAGER);
        put("a=1", "b=1");
        put("a=2");
        put("b=2");
        put("a=3");
        log.markCommitted(3);
        node.advanceMs(1_000);
        assertThat(contents()).containsExactly("b=1", "a=2", "b=2", "a=3");

        assertThat(after(1_000)).containsExactly("a=2", "b=2", "a=3");
        assertThat(log.startOffset()).isZero();
    }

    @Test
    void aTombstoneStaysForItsRetentionFromWhenItWasFirstCompactedAlsoAcrossARestart() throws IOException {
        open(EAGER);
        put("a=1");
        put("a");
        node.advanceMs(100_000);
        put("z=1");
        assertThat(after(1_000)).containsExactly("a", "z=1");
        node.close();
        open(EAGER);

        assertThat(after(9_000)).containsExactly("a", "z=1");
        assertThat(after(1_000)).containsExactly("z=1");
        long passes = node.store.counters().compactions();
        after(60_000);
        assertThat(node.store.counters().compactions()).isEqualTo(passes);
    }

    @Test
    void waitsForTheMinimumLag() throws IOException {
        open(new LogSettings.Compaction(true, 0, 5_000, NEVER, 0));
        put("a=1", "a=2");
        put("z=1");

        assertThat(after(4_000)).contains("a=1");
        assertThat(after(1_000)).containsExactly("a=2", "z=1");
    }

    @Test
    void waitsForTheDirtyRatioButNoLongerThanTheMaximumLag() throws IOException {
        open(new LogSettings.Compaction(true, 0.5, 0, 60_000, 0));
        put("large=" + "x".repeat(1_000), "a=1");
        put("a=2");
        after(1_000);
        put("a=3");

        assertThat(after(30_000)).contains("a=1");
        assertThat(after(30_000)).endsWith("a=3").hasSize(2);
    }

    @Test
    void makesProgressWithRoomForOnlyAFewKeys() throws IOException {
        node.options = node.options.withCompactionMemoryBytes(128);
        open(EAGER);
        put(IntStream.range(0, 40).mapToObj(i -> "key" + i % 20 + "=" + i).toArray(String[]::new));
        put("z=1");
        for (int pass = 0; pass < 10; pass++) {
            after(1_000);
        }

        assertThat(contents()).hasSize(21).startsWith("key0=20");
        assertThat(node.store.counters().compactions()).isEqualTo(10);
    }

    @Test
    void mergesSmallSegments() throws IOException {
        open(LogSettings.Compaction.OFF);
        IntStream.range(0, 20).forEach(i -> put("key" + i + "=1"));
        log = node.log(0, TestLogs.with(TestLogs.FSYNC, EAGER));

        assertThat(after(1_000)).hasSize(20);
        assertThat(node.segments(0)).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void aThinnedBatchKeepsItsOffsetsProducerAndCodec(String codec) throws IOException {
        open(EAGER);
        Compression compression = Compression.of(codec).build();
        TestLogs.append(
                log,
                Batches.buffer(MemoryRecords.withIdempotentRecords(
                        compression, 9, (short) 1, 5, records("b=1", "a=1", "b=2", "c=1"))),
                3);
        put("c=2");
        put("z=1");
        assertThat(after(1_000)).containsExactly("a=1", "b=2", "c=2", "z=1");

        try (LogSlice slice = log.read(new ReadRange(0, 6, 1, true))) {
            RecordBatch batch = TestLogs.copy(slice).batches().iterator().next();
            assertThat(List.of(batch.baseOffset(), batch.lastOffset(), batch.producerId()))
                    .containsExactly(0L, 3L, 9L);
            assertThat(List.of(batch.lastSequence(), batch.partitionLeaderEpoch()))
                    .containsExactly(8, 3);
            assertThat(batch.compressionType()).isEqualTo(compression.type());
        }
        assertThat(ReadTest.read(log, new ReadRange(3, 6, 1, true)))
                .as("a read from its removed tail")
                .containsExactly(4L);
    }

    @Test
    void waitsForRoomInsteadOfFillingTheDisk() throws IOException {
        node.options = node.options.withReserveBytes(0);
        open(EAGER);
        put("a=1", "a=" + "x".repeat(10_000));
        put("z=1");
        node.disk.leaveFree(5_000);
        assertThat(after(1_000)).contains("a=1");
        assertThat(node.store.failure()).isNull();

        node.disk.leaveFree(50_000);
        assertThat(after(1_000)).doesNotContain("a=1");
    }

    @Test
    void neverCopiesDamageIntoAFreshSegment() throws IOException {
        open(EAGER);
        put("a=1", "b=precious");
        put("a=2");
        List<Path> segments = node.segments(0);
        node.disk.flipBit(segments.get(0), node.find(segments.get(0), "precious"), 0);
        log.markCommitted(3);
        node.advanceMs(1_000);

        assertThat(log.damage()).contains(segments.get(0).toString());
        assertThat(node.segments(0)).isEqualTo(segments);
        assertThat(node.store.failure()).isNull();
    }

    @Test
    void aBatchThatCannotBeDecodedStopsOnlyTheCompaction() throws IOException {
        open(EAGER);
        ByteBuf malformed = Batches.buffer(MemoryRecords.withRecords(Compression.NONE, records("a=1")));
        malformed.setByte(Batch.HEADER_BYTES, 126);
        Batch.seal(malformed, 0);
        TestLogs.append(log, malformed, 0);
        put("a=2");
        log.markCommitted(2);
        node.advanceMs(1_000);

        assertThat(node.store.failure()).isNull();
        assertThat(node.store.counters().compactions()).isZero();
    }

    @Test
    void aRecordThatCannotBeEncodedAgainStopsOnlyTheCompaction() throws IOException {
        open(EAGER);
        int baseTimestampAt = 27;
        ByteBuf before1970 = Batches.buffer(MemoryRecords.withRecords(Compression.NONE, records("a=1", "a=2")));
        before1970.setLong(baseTimestampAt, -5);
        Batch.seal(before1970, 0);
        TestLogs.append(log, before1970, 0);
        put("b=1");

        assertThat(after(1_000)).containsExactly("a=1", "a=2", "b=1");
        assertThat(node.store.failure()).isNull();
    }
}
