package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The start of a segment file, by which recovery places a segment that is newer than the checkpoint.
 *
 * @param id unique in the store, and higher for a later file
 * @param baseOffset where the log ended before this segment, which is below its first batch if that follows a gap
 * @param content {@link #ANY_BATCHES}, {@link #COMPACTED}, or a leader epoch: then all its batches are of that epoch and
 *     leave no gaps. A batch's checksum covers neither its offset nor its epoch, so nothing else vouches for them before
 *     the journal or a checkpoint does
 */
record SegmentHeader(PartitionId log, long id, long baseOffset, long createdMs, int indexIntervalBytes, int content) {

    static final int BYTES = 64;

    static final int ANY_BATCHES = -1;

    /** Compaction wrote the file, which counts only once a checkpoint lists it. */
    static final int COMPACTED = -2;

    /** Finer than this, an index would rival its segment in size. */
    private static final int MIN_INDEX_INTERVAL_BYTES = 256;

    SegmentHeader {
        indexIntervalBytes = Math.max(indexIntervalBytes, MIN_INDEX_INTERVAL_BYTES);
    }

    boolean compacted() {
        return content == COMPACTED;
    }

    /** Whether the batch may be the next in this segment, after those that end at the offset. */
    boolean admits(BatchHeader batch, long afterOffset) {
        return content < 0 || vouchesFor(batch, afterOffset);
    }

    boolean vouchesFor(BatchHeader batch, long afterOffset) {
        return content == contentFor(batch) && batch.baseOffset() == afterOffset;
    }

    static int contentFor(BatchHeader batch) {
        return Math.max(ANY_BATCHES, batch.leaderEpoch());
    }

    ByteBuffer encode() {
        ByteBuffer buffer = FileFormat.SEGMENT.begin(BYTES);
        putLogId(buffer, log);
        buffer.putLong(id).putLong(baseOffset).putLong(createdMs);
        return FileFormat.seal(buffer.putInt(indexIntervalBytes).putInt(content));
    }

    /** Null unless the bytes are a whole, intact header. */
    static @Nullable SegmentHeader decode(ByteBuffer bytes) {
        if (bytes.limit() != BYTES || !FileFormat.SEGMENT.isIntact(bytes)) {
            return null;
        }
        bytes.position(FileFormat.PREAMBLE_BYTES);
        return new SegmentHeader(
                getLogId(bytes), bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getInt(), bytes.getInt());
    }

    static void putLogId(ByteBuffer target, PartitionId log) {
        target.putLong(log.topicId().getMostSignificantBits())
                .putLong(log.topicId().getLeastSignificantBits())
                .putInt(log.index());
    }

    static PartitionId getLogId(ByteBuffer source) {
        return new PartitionId(new Uuid(source.getLong(), source.getLong()), source.getInt());
    }
}
