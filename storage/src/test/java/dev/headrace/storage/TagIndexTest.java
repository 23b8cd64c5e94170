package dev.headrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TagIndexTest {
    private static final TagQuery RARE = new TagQuery("tag", Set.of("rare"));
    private static final LogSettings SEGMENT_FOR_EACH_BATCH = TestLogs.settings(false, 1);
    private static final LogSettings ONE_SEGMENT = TestLogs.settings(false, 1 << 30);

    private final SimulatedStore node = new SimulatedStore();
    private Log log;

    /** What the index gave from the start on, and where it could no longer help. */
    private record Found(List<Long> offsets, long endOffset, long readBytes) {}

    @AfterEach
    void close() {
        node.close();
    }

    private void index(String... headers) {
        node.store.tagIndex().indexOnly(Map.of(TestLogs.id(0).topicId(), Set.of(headers)));
        node.advanceMs(1_000);
    }

    private void put(CompressionType codec, int count, IntFunction<String> tags) {
        TestLogs.append(log, Batches.buffer(batch(codec, count, tags)), 0);
        node.settle();
    }

    private MemoryRecords batch(CompressionType codec, int count, IntFunction<String> tags) {
        SimpleRecord[] records = IntStream.range(0, count)
                .mapToObj(i -> new SimpleRecord(
                        1,
                        ("key-" + i).getBytes(UTF_8),
                        ("value-" + (log.endOffset() + i) + " ".repeat(1000)).getBytes(UTF_8),
                        Stream.of(tags.apply(i).split(","))
                                .map(tag -> new RecordHeader("tag", tag.getBytes(UTF_8)))
                                .toArray(Header[]::new)))
                .toArray(SimpleRecord[]::new);
        return MemoryRecords.withRecords(Compression.of(codec).build(), records);
    }

    private void putPlain(int batches) {
        for (int i = 0; i < batches; i++) {
            put(CompressionType.NONE, 100, n -> n == 7 ? "rare" : "usual");
        }
    }

    private Found find(TagQuery query) throws IOException {
        var offsets = new ArrayList<Long>();
        long readBytes = 0;
        for (long offset = log.startOffset(); ; ) {
            var range = new ReadRange(offset, log.writtenOffset(), 1 << 20, true);
            TagCandidates found = node.store.tagIndex().read(TestLogs.id(0), query, range);
            if (found == null) {
                return new Found(offsets, offset, readBytes);
            }
            for (RecordBatch batch :
                    MemoryRecords.readableRecords(found.batches().nioBuffer()).batches()) {
                batch.ensureValid();
                batch.forEach(record -> {
                    assertThat(TestLogs.text(record.value())).startsWith("value-" + record.offset() + " ");
                    offsets.add(record.offset());
                });
            }
            offset = found.endOffset();
            readBytes += found.readBytes();
        }
    }

    private List<Path> tagFiles() throws IOException {
        return node.files(0, ".tags");
    }

    @Test
    void readsOnlyTheWantedRecordsOfLargeBatchesThatWereWrittenBeforeItExisted() throws IOException {
        log = node.log(0, ONE_SEGMENT);
        putPlain(25);
        node.advanceMs(1_000);
        assertThat(tagFiles()).isEmpty();

        index("tag");

        Found found = find(RARE);
        assertThat(found.endOffset())
                .as("two blocks; the rest is too little for one")
                .isEqualTo(2200);
        assertThat(found.offsets())
                .isEqualTo(IntStream.range(0, 22).mapToObj(i -> 100L * i + 7).toList());
        assertThat(found.readBytes()).isLessThan(log.sizeBytes() / 40);
    }

    @ParameterizedTest
    @EnumSource(value = CompressionType.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void passesOverCompressedBatchesWithoutTheTag(CompressionType codec) throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        put(codec, 3, i -> "usual");
        put(codec, 3, i -> i == 1 ? "usual,rare" : "usual");
        put(codec, 3, i -> "usual");
        put(codec, 1, i -> "usual");

        index("tag");

        assertThat(find(RARE).offsets()).containsExactly(3L, 4L, 5L);
        assertThat(find(RARE).endOffset()).isEqualTo(9);
    }

    @Test
    void recordWithSeveralTagsIsFoundOnceByAnyOfThem() throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        put(CompressionType.NONE, 100, i -> i == 5 ? "usual,rare,odd" : "usual");
        putPlain(1);

        index("tag");

        assertThat(find(RARE).offsets()).containsExactly(5L);
        assertThat(find(new TagQuery("tag", Set.of("odd", "rare"))).offsets()).containsExactly(5L);
    }

    @Test
    void followsATruncation() throws IOException {
        log = node.log(0, ONE_SEGMENT);
        putPlain(12);
        index("tag");

        node.complete(log.truncateTo(200));
        put(CompressionType.NONE, 1100, i -> i == 50 ? "rare" : "usual");
        assertThat(find(RARE).endOffset()).isZero();
        node.advanceMs(1_000);

        assertThat(find(RARE).offsets()).containsExactly(7L, 107L, 250L);
    }

    @Test
    void followsCompactionAndLeavesNoFileBehind() throws IOException {
        var eager = new LogSettings.Compaction(true, 0, 0, Long.MAX_VALUE, 10_000);
        log = node.log(0, TestLogs.with(SEGMENT_FOR_EACH_BATCH, eager));
        putPlain(3);
        index("tag");
        assertThat(find(RARE).offsets()).containsExactly(7L, 107L);

        log.markCommitted(log.endOffset());
        node.advanceMs(1_000);
        node.advanceMs(1_000);

        assertThat(find(RARE).offsets()).containsExactly(107L);
        assertThat(tagFiles()).hasSize(node.segments(0).size() - 1);
        node.complete(node.store.delete(TestLogs.id(0)));
        assertThat(tagFiles()).isEmpty();
    }

    @Test
    void outlastsARestartWithoutBeingBuiltAgain() throws IOException {
        log = node.log(0, ONE_SEGMENT);
        putPlain(12);
        index("tag");
        Found before = find(RARE);
        node.close();

        log = node.log(0, ONE_SEGMENT);
        node.disk.failNextWrite(path -> path.toString().endsWith(".tags"));
        index("tag");

        assertThat(find(RARE)).isEqualTo(before).extracting(Found::endOffset).isEqualTo(1100L);
    }

    @Test
    void indexOfOtherRecordsAtTheSamePlacesIsNotBelieved() throws IOException {
        byte[] stale;
        try (var other = new SimulatedStore()) {
            log = other.log(0, ONE_SEGMENT);
            putInto(other, i -> i == 3 ? "rare" : "lame");
            other.store.tagIndex().indexOnly(Map.of(TestLogs.id(0).topicId(), Set.of("tag")));
            other.advanceMs(1_000);
            stale = other.disk.readAll(other.files(0, ".tags").get(0));
        }
        log = node.log(0, ONE_SEGMENT);
        putInto(node, i -> i == 9 ? "rare" : "lame");
        node.overwrite(Path.of(node.segments(0).get(0).toString().replace(".log", ".tags")), 0, stale);

        index("tag");

        assertThat(find(RARE).offsets()).containsExactly(9L);
    }

    private void putInto(SimulatedStore store, IntFunction<String> tags) {
        TestLogs.append(log, Batches.buffer(batch(CompressionType.NONE, 1100, tags)), 0);
        store.settle();
    }

    @Test
    void damageAnywhereInTheIndexHidesNoRecordAndIsRepaired() throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        put(CompressionType.NONE, 8, i -> i == 7 ? "rare" : "usual");
        put(CompressionType.NONE, 1, i -> "usual");
        index("tag");
        Path file = tagFiles().get(0);
        byte[] intact = node.disk.readAll(file);

        for (int position = 0; position < intact.length; position += 3) {
            node.close();
            node.disk.flipBit(file, position, position % 8);
            log = node.log(0, SEGMENT_FOR_EACH_BATCH);
            index("tag");

            Found found = find(RARE);
            assertThat(found.offsets()).isEqualTo(found.endOffset() == 0 ? List.of() : List.of(7L));
            node.advanceMs(1_000);
            assertThat(node.disk.readAll(file))
                    .as("after damage at %d", position)
                    .isEqualTo(intact);
        }
    }

    @Test
    void damagedRecordIsLeftToTheOrdinaryReadThatStopsTheLog() throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        putPlain(2);
        index("tag");
        Path segment = node.segments(0).get(0);

        node.disk.flipBit(segment, node.find(segment, "value-7 ") + 100, 0);

        assertThat(find(RARE).endOffset()).isZero();
        assertThatThrownBy(() -> log.read(new ReadRange(0, 100, 1, true))).hasMessageContaining("checksum");
    }

    @Test
    void isBuiltAgainForOtherHeadersAndDroppedWithTheLastView() throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        putPlain(2);
        index("region");
        assertThat(find(RARE).endOffset()).isZero();

        index("region", "tag");
        assertThat(find(RARE).offsets()).containsExactly(7L);
        assertThat(find(new TagQuery("region", Set.of("rare"))).offsets()).isEmpty();

        node.store.tagIndex().indexOnly(Map.of());
        node.advanceMs(1_000);
        assertThat(tagFiles()).isEmpty();
    }

    @Test
    void failedWriteStopsOnlyTheIndexAndOnlyForAMinute() throws IOException {
        log = node.log(0, SEGMENT_FOR_EACH_BATCH);
        putPlain(2);
        node.disk.failNextWrite(path -> path.toString().endsWith(".tags"));

        index("tag");
        assertThat(node.store.failure()).isNull();
        assertThat(node.store.tagIndex().backlogBytes()).isGreaterThan(100_000);

        node.advanceMs(61_000);
        assertThat(find(RARE).offsets()).containsExactly(7L);
    }
}
