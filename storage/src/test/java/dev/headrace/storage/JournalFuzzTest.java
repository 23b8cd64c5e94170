package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.fuzz.SeededFuzz;
import dev.headrace.storage.FileEdit.Kind;
import dev.headrace.storage.RecoveryFuzz.Outcome;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalFuzzTest {
    private static final JournalFuzz TARGET = new JournalFuzz();
    private static final ByteBuffer JOURNAL =
            ByteBuffer.wrap(TARGET.store(0).files().get(SimulatedStore.LAYOUT.journal()));
    private static final int WRITE = Disk.BLOCK_BYTES;
    private static final int PAYLOAD = WRITE + JournalWrite.HEADER_BYTES;
    private static final int ENTRY = PAYLOAD + JOURNAL.getInt(WRITE + 32);

    @Test
    void damageIsRefusedRepairedOrReportedAndNeverServed() throws Exception {
        SeededFuzz.check(TARGET, 50);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 40_000_000})
    void aWritesSizesDoNotDecideWhatIsAllocated(int size) throws Exception {
        for (int field : new int[] {WRITE + 32, WRITE + 36}) {
            assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, 0, field, size)))
                    .isEqualTo(Outcome.DAMAGED);
        }
        assertThat(TARGET.checkForged(0, new FileEdit(Kind.INT, 0, ENTRY + 36, size)))
                .as("a store whose next write has a copy of the entry")
                .isEqualTo(Outcome.WHOLE);
    }

    @Test
    void anEntryFarBeyondItsSegmentIsNotReachedWithZeros() throws Exception {
        assertThat(TARGET.checkForged(0, new FileEdit(Kind.LONG, 0, ENTRY + 28, 100 << 20)))
                .isEqualTo(Outcome.DAMAGED);
    }

    @Test
    void aControlBatchWithoutAMarkerIsDamage() throws Exception {
        int batch = PAYLOAD + (JOURNAL.getLong(ENTRY + 28) == 0 ? SegmentHeader.BYTES : 0);

        assertThat(TARGET.checkForged(0, new FileEdit(Kind.FLIP, 0, batch + 22, 5)))
                .isEqualTo(Outcome.DAMAGED);
    }
}
