package dev.headrace.storage;

import dev.headrace.protocol.fuzz.SeededFuzz;
import dev.headrace.storage.FileEdit.Kind;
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
        for (int field : new int[] {WRITE + 32, WRITE + 36, ENTRY + 36}) {
            TARGET.checkForged(0, new FileEdit(Kind.INT, 0, field, size));
        }
    }

    @Test
    void anEntryFarBeyondItsSegmentIsNotReachedWithZeros() throws Exception {
        TARGET.checkForged(0, new FileEdit(Kind.LONG, 0, ENTRY + 28, 100 << 20));
    }

    @Test
    void aControlBatchWithoutAMarkerIsDamage() throws Exception {
        int batch = PAYLOAD + (JOURNAL.getLong(ENTRY + 28) == 0 ? SegmentHeader.BYTES : 0);

        TARGET.checkForged(0, new FileEdit(Kind.FLIP, 0, batch + 22, 5));
    }
}
