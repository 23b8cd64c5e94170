package dev.headrace.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.fuzz.SeededFuzz;
import dev.headrace.storage.FileEdit.Kind;
import dev.headrace.storage.RecoveryFuzz.Outcome;
import io.netty.buffer.Unpooled;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentFuzzTest {
    private static final SegmentFuzz TARGET = new SegmentFuzz();

    /** Where the checkpoint has its first log, and that its first segment. */
    private static final int LOG = 53;

    private static final int SEGMENT = LOG + 76;

    @Test
    void damageIsRefusedRepairedOrReportedAndNeverServed() throws Exception {
        SeededFuzz.check(TARGET, 50);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 400_000_000})
    void aCheckpointWithImpossibleSizesIsRefused(int size) throws Exception {
        for (int field : new int[] {LOG - 8, LOG - 4, LOG + 20, SEGMENT - 8, SEGMENT - 4, SEGMENT}) {
            assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, file("checkpoint"), field, size)))
                    .isEqualTo(Outcome.REFUSED);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aCheckpointThatCountsTooFewLogsIsRefused(int count) throws Exception {
        assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, file("checkpoint"), LOG - 8, count)))
                .isEqualTo(Outcome.REFUSED);
    }

    @Test
    void aCheckpointThatGivesALogAnothersSegmentIsRefused() throws Exception {
        for (int at : segmentsInCheckpoint()) {
            assertThat(TARGET.checkForged(1, new FileEdit(Kind.INT, file("checkpoint"), at + 24, 9)))
                    .isEqualTo(Outcome.REFUSED);
        }
    }

    @Test
    void aBatchWhoseRecordsCannotBeReadFailsTheRead() throws Exception {
        // The log starts within its second batch, which is searched once it seems to lack records.
        byte[] segment =
                TARGET.store(0).files().get(TARGET.victims(TARGET.store(0)).get(file(".log")));
        int second = SegmentHeader.BYTES + Batch.sizeBytes(Unpooled.wrappedBuffer(segment), SegmentHeader.BYTES);

        var sparse = new FileEdit(Kind.INT, file(".log"), second + Batch.HEADER_BYTES - Integer.BYTES, 1);
        var snappy = new FileEdit(Kind.BYTE, file(".log"), second + 22, CompressionType.SNAPPY.id);
        var hugeClaim = new FileEdit(Kind.INT, file(".log"), second + Batch.HEADER_BYTES, 0xffffff7f);

        assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, sparse.file(), sparse.position(), -2)))
                .isEqualTo(Outcome.READ_FAILED);
        assertThat(TARGET.checkForged(0, sparse, snappy)).isEqualTo(Outcome.READ_FAILED);
        assertThat(TARGET.checkForged(0, sparse, snappy, hugeClaim)).isEqualTo(Outcome.READ_FAILED);
    }

    @Test
    void replayDoesNotMoveALogsEndBeforeItsStart() throws Exception {
        assertThat(TARGET.checkForged(
                        1,
                        new FileEdit(Kind.LONG, file("checkpoint"), LOG + 20, 1_000),
                        new FileEdit(Kind.LONG, file("checkpoint"), LOG + 28, 2_000)))
                .isEqualTo(Outcome.WHOLE);
        int activeLog = segmentsInCheckpoint().get(2) - (SEGMENT - LOG);
        assertThat(TARGET.checkForged(
                        1,
                        new FileEdit(Kind.LONG, file("checkpoint"), activeLog + 20, 1_000),
                        new FileEdit(Kind.LONG, file("checkpoint"), activeLog + 28, 2_000)))
                .isEqualTo(Outcome.DAMAGED);
    }

    @Test
    void anIndexIsNotExtendedBeyondMoreMarksThanItsSegmentHasBatches() throws Exception {
        int marks = SegmentHeader.BYTES + Mark.BYTES + 2 * Long.BYTES;

        for (int at : segmentsInCheckpoint()) {
            assertThat(TARGET.checkForged(1, new FileEdit(Kind.INT, file("checkpoint"), at + marks, 1 << 21)))
                    .isEqualTo(Outcome.REFUSED);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 1 << 30})
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aMarkOutsideItsSegmentIsRebuilt(long position) throws Exception {
        int mark = (int) IndexFile.positionOf(0);

        assertThat(TARGET.checkForged(
                        0,
                        new FileEdit(Kind.LONG, file(".index"), mark, 0),
                        new FileEdit(Kind.LONG, file(".index"), mark + 8, position)))
                .isEqualTo(Outcome.WHOLE);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0x7f7f7f7f, 0xfeffff7f})
    void aTagBlockThatCannotBeReadIsPassedOver(int garbage) throws Exception {
        for (int field : new int[] {136, 144, 146}) {
            assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, file(".tags"), field, garbage)))
                    .isEqualTo(Outcome.WHOLE);
        }
    }

    /** In that of the store that was killed. */
    private static List<Integer> segmentsInCheckpoint() {
        byte[] both = TARGET.store(1).files().get(SimulatedStore.LAYOUT.checkpoint());
        return Pattern.compile("HRSG")
                .matcher(new String(both, 0, both.length / 2, ISO_8859_1))
                .results()
                .map(MatchResult::start)
                .toList();
    }

    private static int file(String suffix) {
        List<Path> files = TARGET.victims(TARGET.store(0));
        return IntStream.range(0, files.size())
                .filter(index -> files.get(index).toString().endsWith(suffix))
                .findFirst()
                .orElseThrow();
    }
}
