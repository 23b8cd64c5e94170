package dev.headrace.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Damage to the checkpoint, the segments, their indexes and their lists of aborted transactions. */
public final class SegmentFuzz extends RecoveryFuzz {
    public SegmentFuzz() {
        super(StoppedStore.End.CLOSED, StoppedStore.End.KILLED);
    }

    @Override
    List<Path> victims(StoppedStore store) {
        return store.files().keySet().stream()
                .filter(file -> !file.equals(SimulatedStore.LAYOUT.journal()))
                .toList();
    }

    @Override
    IntStream places(byte[] file) {
        return IntStream.of(file.length / 3, file.length - 20);
    }

    @Override
    boolean hidesLoss(StoppedStore store, Map<Path, byte[]> damaged) {
        return false;
    }
}
