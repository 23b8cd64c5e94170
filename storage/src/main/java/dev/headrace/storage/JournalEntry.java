package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;

/** Says that bytes with this checksum belong at a place in a segment. They may be any part of any batches. */
record JournalEntry(PartitionId log, long segmentId, long position, int length, int checksum) {
    static final int BYTES = 44;

    boolean isPossible() {
        return log.index() >= 0 && Layout.isSegmentId(segmentId) && position >= 0 && length >= 0;
    }

    void writeTo(ByteBuffer target) {
        SegmentHeader.putLogId(target, log);
        target.putLong(segmentId).putLong(position).putInt(length).putInt(checksum);
    }

    static JournalEntry readFrom(ByteBuffer source) {
        return new JournalEntry(
                SegmentHeader.getLogId(source), source.getLong(), source.getLong(), source.getInt(), source.getInt());
    }
}
