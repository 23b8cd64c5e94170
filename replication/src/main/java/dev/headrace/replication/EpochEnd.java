package dev.headrace.replication;

import dev.headrace.storage.EpochHistory.EpochStart;
import java.util.List;

/** The latest leader epoch at or before one that was asked about, and the offset at which it ends (KIP-279). */
public record EpochEnd(int epoch, long endOffset) {
    public static final EpochEnd UNKNOWN = new EpochEnd(-1, -1);

    /** {@code starts} ascend and end with the current leader's epoch. */
    static EpochEnd find(int wanted, List<EpochStart> starts, long logEndOffset) {
        if (wanted == UNKNOWN.epoch) {
            return UNKNOWN;
        }
        int latest = wanted;
        for (EpochStart start : starts) {
            if (start.epoch() > wanted) {
                return new EpochEnd(latest, start.startOffset());
            }
            latest = start.epoch();
        }
        return latest == wanted ? new EpochEnd(wanted, logEndOffset) : UNKNOWN;
    }

    /** The epoch under which the offset was, or will be, written; -1 if that is no longer known. */
    static int epochAt(long offset, List<EpochStart> starts) {
        int epoch = -1;
        for (EpochStart start : starts) {
            if (start.startOffset() <= offset) {
                epoch = start.epoch();
            }
        }
        return epoch;
    }
}
