package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Telling a torn tail from corruption, and what follows from each. */
class JournalDamageTest {
    private static final Path JOURNAL = SimulatedStore.LAYOUT.journal();
    private static final int BLOCK = Disk.BLOCK_BYTES;

    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    /** Four writes of one block each, in blocks 1 to 4. Only the second is for log 1. */
    private void writeFour() throws IOException {
        node.appendEach(node.log(0, TestLogs.FSYNC), "first");
        node.appendEach(node.log(1, TestLogs.FSYNC), "second");
        node.appendEach(node.log(0, TestLogs.FSYNC), "third", "fourth");
    }

    @Test
    void damageToTheLastWriteIsATornTail() throws IOException {
        writeFour();
        node.cutPower();
        node.disk.flipBit(JOURNAL, node.find(JOURNAL, "fourth"), 0);

        assertThat(node.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.TORN_TAIL);
        Log log = node.log(0, TestLogs.FSYNC);
        assertThat(log.damage()).isNull();
        assertThat(TestLogs.values(log)).containsExactly("first", "third");
    }

    @Test
    void anIdleJournalAttestsItsLastWrite() throws IOException {
        writeFour();
        node.advanceMs(1_000);
        node.advanceMs(1_000);
        node.cutPower();
        node.disk.flipBit(JOURNAL, node.find(JOURNAL, "fourth"), 0);

        Log log = node.log(0, TestLogs.FSYNC);
        assertThat(log.damage()).contains(JOURNAL.toString());
        assertThat(TestLogs.values(log)).containsExactly("first", "third");
    }

    /** The nonce, the sequence, the header's checksum, the segment's header and the batch. */
    @ParameterizedTest
    @ValueSource(ints = {0, 15, 63, 70, 135, 195})
    void damageToASyncedWriteStopsOnlyItsLogAndStaysKnown(int position) throws IOException {
        writeFour();
        node.cutPower();
        node.disk.flipBit(JOURNAL, 2 * BLOCK + position, 0);

        for (int start = 0; start < 2; start++) {
            assertThat(node.verify().isCorrupt()).isTrue();
            assertThat(node.log(1, TestLogs.FSYNC).damage()).contains(JOURNAL + " at byte ", "offset 0");
            assertThat(node.log(0, TestLogs.FSYNC).damage()).isNull();
            assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).containsExactly("first", "third", "fourth");
            node.close();
        }
    }

    @Test
    void whatFollowsTheDamageIsKeptOnDisk() throws IOException {
        writeFour();
        node.cutPower();
        node.disk.flipBit(JOURNAL, node.find(JOURNAL, "third"), 0);

        assertThat(node.log(0, TestLogs.FSYNC).damage()).isNotNull();
        node.cutPower();
        node.start();

        assertThat(node.find(node.segments(0).get(0), "fourth")).isPositive();
    }

    @Test
    void aDamagedTableIsTakenFromTheNextWrite() throws IOException {
        writeFour();
        node.cutPower();
        node.disk.flipBit(JOURNAL, node.find(JOURNAL, "second") + 20, 0);

        assertThat(node.verify().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.REPAIRABLE);
        assertThat(TestLogs.values(node.log(1, TestLogs.FSYNC))).containsExactly("second");
    }

    @Test
    void theSegmentsOwnCopyMakesUpForALostWrite() throws IOException {
        writeFour();
        node.kill();
        node.overwrite(JOURNAL, 2 * BLOCK, new byte[BLOCK]);

        node.start();
        node.cutPower();

        assertThat(node.log(1, TestLogs.FSYNC).damage()).isNull();
        assertThat(TestLogs.values(node.log(1, TestLogs.FSYNC))).containsExactly("second");
    }

    @Test
    void damageTooWideToAttributeIsRefusedUntouched() throws IOException {
        writeFour();
        node.cutPower();
        node.overwrite(JOURNAL, 2 * BLOCK, new byte[2 * BLOCK]);

        assertRefusedUntouched(node, JOURNAL + " is damaged from byte 8192");
    }

    @Test
    void aMissingOrShortenedJournalIsRefused() throws IOException {
        writeFour();
        node.cutPower();

        node.truncate(JOURNAL, 3 * BLOCK);
        assertRefusedUntouched(node, JOURNAL + " has been cut");
        node.disk.deleteIfExists(JOURNAL);
        assertRefusedUntouched(node, JOURNAL + " is missing");
    }

    @Test
    void blocksOfEarlierLapsAndRunsAreNeitherReplayedNorTakenForEvidence() throws IOException {
        node.options = node.options.withJournalBytes(StoreOptions.MIN_JOURNAL_BYTES);
        var expected = new ArrayList<String>();
        for (int writes : new int[] {100, 3, 40, 1}) {
            Log log = node.log(0, TestLogs.FSYNC);
            for (int i = 0; i < writes; i++) {
                expected.add("value" + expected.size());
                node.appendEach(log, expected.get(expected.size() - 1));
            }
            node.cutPower();
            assertThat(node.verify().isCorrupt()).isFalse();
            assertThat(TestLogs.values(node.log(0, TestLogs.FSYNC))).isEqualTo(expected);
        }
    }

    @Test
    void aRecordThatLooksLikeAJournalWriteIsJustARecord() throws IOException {
        // Its writer knows the format and hits a block boundary, but has to guess the nonce.
        ByteBuffer value = ByteBuffer.allocate(3 * BLOCK);
        var empty = new JournalWrite.Table(0, 0);
        int valueAt = JournalWrite.HEADER_BYTES + SegmentHeader.BYTES + Batch.HEADER_BYTES + 10;
        new JournalWrite(99, 98, 0, 0, empty, empty).writeTo(value.slice(BLOCK - valueAt, BLOCK), 12345);
        TestLogs.append(node.log(0, TestLogs.FSYNC), new SimpleRecord(0, null, value));
        node.settle();
        node.cutPower();
        assertThat(JournalWrite.readFrom(ByteBuffer.wrap(node.disk.readAll(JOURNAL)), 2 * BLOCK, 12345))
                .isNotNull();

        assertThat(node.verify().findings()).isEmpty();
        assertThat(node.log(0, TestLogs.FSYNC).endOffset()).isEqualTo(1);
    }

    static void assertRefusedUntouched(SimulatedStore node, String message) throws IOException {
        long changes = node.disk.changes();
        assertThatThrownBy(node::start)
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContainingAll(message, "; ")
                .hasMessageNotContaining("\n");
        assertThat(node.verify().isCorrupt()).isTrue();
        assertThat(node.disk.changes()).isEqualTo(changes);
        assertThat(node.disk.openFiles()).isZero();
    }
}
