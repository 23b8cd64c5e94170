package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Damage to the journal of a store that crashed. */
public final class JournalFuzz extends RecoveryFuzz {
    private static final Path JOURNAL = SimulatedStore.LAYOUT.journal();

    public JournalFuzz() {
        super(StoppedStore.End.POWER_CUT, StoppedStore.End.KILLED);
    }

    @Override
    List<Path> victims(StoppedStore store) {
        return List.of(JOURNAL);
    }

    /** In each write: its header, its first batch and its table. */
    @Override
    IntStream places(byte[] journal) {
        ByteBuffer bytes = ByteBuffer.wrap(journal);
        return writes(journal)
                .flatMap(at -> IntStream.of(
                        at + 16,
                        at + 32,
                        at + JournalWrite.HEADER_BYTES,
                        at + JournalWrite.HEADER_BYTES + bytes.getInt(at + 32) + 28));
    }

    /** Those of the last run, which began at the first block and has its own nonce. */
    private static IntStream writes(byte[] journal) {
        ByteBuffer bytes = ByteBuffer.wrap(journal);
        return IntStream.iterate(Disk.BLOCK_BYTES, at -> at < journal.length, at -> at + Disk.BLOCK_BYTES)
                .filter(at -> bytes.getLong(at) == bytes.getLong(Disk.BLOCK_BYTES));
    }

    /** Only the last write's header says that the one before it was synced. */
    @Override
    boolean hidesLoss(StoppedStore store, Map<Path, byte[]> damaged) {
        byte[] before = store.files().get(JOURNAL);
        int last = writes(before).max().orElseThrow();
        int end = last + JournalWrite.HEADER_BYTES;
        return !Arrays.equals(before, last, end, damaged.get(JOURNAL), last, end);
    }
}
