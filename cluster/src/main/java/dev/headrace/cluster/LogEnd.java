package dev.headrace.cluster;

/**
 * How far a replica's log goes.
 *
 * @param lastEpoch the leader epoch of its last record, or -1 if it has never had one
 * @param partial it was catching up across a gap, and has yet to be told of the epochs and producers in that
 */
public record LogEnd(int lastEpoch, long endOffset, boolean damaged, boolean partial) {
    public LogEnd(int lastEpoch, long endOffset, boolean damaged) {
        this(lastEpoch, endOffset, damaged, false);
    }

    /** Whether this log has a later epoch than the other, or more of the same one, or knows more about as much. */
    public boolean isBeyond(LogEnd other) {
        if (lastEpoch != other.lastEpoch) {
            return lastEpoch > other.lastEpoch;
        }
        return endOffset != other.endOffset ? endOffset > other.endOffset : other.partial && !partial;
    }
}
