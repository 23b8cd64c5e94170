package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batches;
import dev.headrace.storage.EpochHistory.EpochStart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged, missing and newer checkpoints, segments and indexes. */
class FileDamageTest {
    private static final Path CHECKPOINT = SimulatedStore.LAYOUT.checkpoint();
    private static final LogSettings SETTINGS = TestLogs.settings(true, 900);
    private static final List<String> VALUES =
            IntStream.range(10, 40).mapToObj(i -> "value" + i).toList();

    private final SimulatedStore node = new SimulatedStore();

    @BeforeEach
    void writeAndClose() throws IOException {
        node.appendEach(node.log(0, SETTINGS), VALUES.toArray(String[]::new));
        node.appendEach(node.log(1, SETTINGS), "other");
        node.close();
    }

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void everyByteOfASegmentIsCoveredByAChecksum() throws IOException {
        Path segment = node.segments(0).get(2);
        for (int position = 0; position < node.disk.size(segment); position++) {
            node.disk.flipBit(segment, position, position % 8);
            assertThat(node.verify().findings())
                    .as("after a flip at %d", position)
                    .anyMatch(finding -> finding.kind() == Finding.Kind.CORRUPTION
                            && finding.file().equals(segment));
            if (position % 7 == 0) {
                Log log = node.log(0, SETTINGS);
                assertThatThrownBy(() -> TestLogs.readAll(log, 1)).hasMessageContaining(segment.toString());
                node.kill();
            }
            node.disk.flipBit(segment, position, position % 8);
        }
    }

    @Test
    void aCorruptBatchStopsItsLogAloneAndNothingIsDeleted() throws IOException {
        List<Path> segments = node.segments(0);
        int position = node.find(segments.get(1), "value25");
        node.disk.flipBit(segments.get(1), position, 3);
        Log log = node.log(0, SETTINGS);
        var told = new AtomicBoolean();
        log.onChange(() -> told.set(true));

        assertThatThrownBy(() -> TestLogs.values(log)).isInstanceOf(IOException.class);
        node.log(0, TestLogs.with(SETTINGS, new LogSettings.Retention(0, 0))).markCommitted(30);
        node.appendEach(log, "dropped");
        node.advanceMs(5_000);

        assertThat(log.damage()).contains(segments.get(1).toString(), "offset 15");
        assertThat(told).isTrue();
        assertThat(log.writtenOffset()).isEqualTo(30);
        assertThat(log.truncateTo(0)).isCompletedExceptionally();
        assertThat(log.advanceStart(30)).isCompletedExceptionally();
        assertThat(node.log(1, SETTINGS).damage()).isNull();
        node.cutPower();
        assertThat(node.log(0, SETTINGS).damage()).contains("offset 15");
        assertThat(node.segments(0)).isEqualTo(segments);

        node.close();
        node.disk.flipBit(segments.get(1), position, 3);
        assertThat(node.log(0, SETTINGS).damage())
                .as("once the file is restored")
                .isNull();
        assertThat(TestLogs.values(node.log(0, SETTINGS))).isEqualTo(VALUES);
    }

    @Test
    void aWrongOffsetIsNeverServedThoughTheBatchsOwnChecksumMissesIt() throws IOException {
        Path segment = node.segments(0).get(2);
        int batchBytes = (int) (node.disk.size(segment) - SegmentHeader.BYTES) / 6;
        node.disk.flipBit(segment, node.disk.size(segment) - batchBytes + 7, 6);

        assertThatThrownBy(() -> node.log(0, SETTINGS).read(new ReadRange(28, 30, 1, true)))
                .hasMessageContaining("not as it was written");
    }

    @Test
    void aWrongOffsetOrEpochInAnUnsyncedBatchNeverMakesItsLogLookFurtherAhead() throws IOException {
        int placeBytes = DefaultRecordBatch.CRC_OFFSET;
        for (int position = 0; position < placeBytes; position++) {
            Log log = node.log(2 + position, TestLogs.PAGE_CACHE);
            TestLogs.append(log, Batches.of("first"), 1);
            TestLogs.append(log, Batches.of("second"), 4);
            node.settle();
            Path last = node.segments(2 + position).get(1);
            long batchStart = node.disk.size(last);
            TestLogs.append(log, Batches.of("third"), 4);
            node.settle();
            node.kill();
            node.disk.flipBit(last, batchStart + position, 1);

            Log recovered = node.log(2 + position, TestLogs.PAGE_CACHE);

            assertThat(recovered.endOffset()).as("after a flip at %d", position).isEqualTo(2);
            assertThat(recovered.histories().epochs().starts())
                    .containsExactly(new EpochStart(1, 0), new EpochStart(4, 1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aMissingOrShortenedSegmentIsNoticedAtTheStart(int number) throws IOException {
        Path segment = node.segments(0).get(number);
        byte[] backup = node.disk.readAll(segment);

        node.truncate(segment, backup.length - 1);
        assertThat(node.log(0, SETTINGS).damage()).contains(segment.toString(), "cut");
        node.close();
        node.disk.deleteIfExists(segment);
        assertThat(node.verify().isCorrupt()).isTrue();
        assertThat(node.log(0, SETTINGS).damage()).contains(segment.toString(), "missing");
        assertThat(node.log(0, SETTINGS).endOffset()).isEqualTo(30);
        node.close();

        node.overwrite(segment, 0, backup);
        assertThat(node.log(0, SETTINGS).damage()).isNull();
        assertThat(TestLogs.values(node.log(0, SETTINGS))).isEqualTo(VALUES);
    }

    @Test
    void indexesAreRebuiltExactly() throws IOException {
        Path index = node.files(0, ".index").get(0);
        byte[] intact = node.disk.readAll(index);
        for (int position : new int[] {IndexFile.HEADER_BYTES + 9, intact.length - 1, -1}) {
            if (position < 0) {
                node.disk.deleteIfExists(index);
            } else {
                node.disk.flipBit(index, position, 1);
            }
            assertThat(node.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.REPAIRABLE);

            assertThat(TestLogs.readAll(node.log(0, SETTINGS), 1))
                    .extracting(TestLogs.Read::value)
                    .isEqualTo(VALUES);
            node.close();
            assertThat(node.disk.readAll(index)).isEqualTo(intact);
        }
    }

    @Test
    void eitherCopyOfTheCheckpointWillDo() throws IOException {
        for (long position : new long[] {0, 9, 100, node.disk.size(CHECKPOINT) - 100}) {
            node.disk.flipBit(CHECKPOINT, position, 2);
            assertThat(node.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.REPAIRABLE);
            assertThat(TestLogs.values(node.log(0, SETTINGS))).isEqualTo(VALUES);
            node.close();
        }
    }

    @Test
    void aLostCheckpointIsNotAnEmptyStore() throws IOException {
        node.truncate(CHECKPOINT, 20);
        JournalDamageTest.assertRefusedUntouched(node, CHECKPOINT + " is damaged");
        node.disk.deleteIfExists(CHECKPOINT);
        JournalDamageTest.assertRefusedUntouched(node, CHECKPOINT + " is missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", "journal", "segment"})
    void aNewerFormatIsRefusedUntouched(String name) throws IOException {
        node.appendEach(node.log(2, TestLogs.PAGE_CACHE), "newer than the checkpoint");
        node.kill();
        Path file = name.equals("segment") ? node.segments(2).get(0) : SimulatedStore.DIRECTORY.resolve(name);
        node.overwrite(
                file,
                4,
                ByteBuffer.allocate(4)
                        .putInt(FileFormat.stamp(FileFormat.VERSION + 1))
                        .array());

        JournalDamageTest.assertRefusedUntouched(node, file + " has format version 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", "journal"})
    void aFlippedBitInAVersionIsRepairedRatherThanTakenForANewerFormat(String name) throws IOException {
        node.disk.flipBit(SimulatedStore.DIRECTORY.resolve(name), 7, 1);

        assertThat(TestLogs.values(node.log(0, SETTINGS))).isEqualTo(VALUES);
    }

    @Test
    void otherPeoplesFilesAreLeftAlone() throws IOException {
        Path notes = SimulatedStore.LAYOUT.segments().resolve("notes.log");
        node.overwrite(notes, 0, new byte[1]);
        node.start();

        assertThat(node.disk.exists(notes)).isTrue();
    }

    @Test
    void inspectionSeesBatchesThatAreOnlyInTheJournalAndChangesNothing() throws IOException {
        node.appendEach(node.log(1, SETTINGS), "journaled", "x".repeat(100_000));
        node.appendEach(node.log(1, SETTINGS), "last");
        node.cutPower();
        long changes = node.disk.changes();

        var dumped = new ArrayList<String>();
        try (var inspector = StoreInspector.open(node.disk, SimulatedStore.DIRECTORY)) {
            assertThat(inspector.logs())
                    .extracting(StoreInspector.LogSummary::endOffset)
                    .containsExactly(30L, 4L);
            inspector.dump(TestLogs.id(1), 1, (batch, file, position) -> {
                batch.forEach(record -> dumped.add(TestLogs.text(record.value())));
                return true;
            });
        }

        assertThat(dumped).containsExactly("journaled", "x".repeat(100_000), "last");
        assertThat(node.verify().batches()).isEqualTo(34);
        assertThat(node.verify().findings())
                .as("indexes are not synced")
                .allMatch(finding -> finding.kind() == Finding.Kind.REPAIRABLE
                        && finding.file().toString().endsWith(".index"));
        assertThat(node.disk.changes()).isEqualTo(changes);
    }
}
