package dev.headrace.cluster;

/**
 * How far a replica's log goes.
 *
 * @param lastEpoch the leader epoch of its last record, or -1 if it has never had one
 */
public record LogEnd(int lastEpoch, long endOffset, boolean damaged) {
    /** Whether this log has a later epoch than the other, or more of the same one. */
    public boolean isBeyond(LogEnd other) {
        return lastEpoch != other.lastEpoch ? lastEpoch > other.lastEpoch : endOffset > other.endOffset;
    }
}
