package dev.headrace.storage;

import java.nio.ByteBuffer;

/**
 * A boundary between batches, with a summary of the segment up to there. An index is a list of marks, and a segment's
 * end is one.
 *
 * @param offset the offset after the batches before it
 * @param maxTimestamp the highest timestamp before it
 * @param digest a hash of the headers before it. A batch's own checksum leaves out its offset and leader epoch.
 */
record Mark(long offset, long position, long maxTimestamp, int digest) {
    static final int BYTES = 28;
    static final long NO_TIMESTAMP = -1;

    Mark after(BatchHeader batch) {
        long hash = mix(digest, batch.baseOffset());
        hash = mix(hash, batch.endOffset());
        hash = mix(hash, batch.leaderEpoch());
        hash = mix(hash, batch.checksum());
        hash = mix(hash, batch.maxTimestamp());
        return new Mark(
                batch.endOffset(),
                position + batch.sizeBytes(),
                batch.isEmpty() ? maxTimestamp : Math.max(maxTimestamp, batch.maxTimestamp()),
                (int) hash);
    }

    void writeTo(ByteBuffer target) {
        target.putLong(offset).putLong(position).putLong(maxTimestamp).putInt(digest);
    }

    static Mark readFrom(ByteBuffer source) {
        return new Mark(source.getLong(), source.getLong(), source.getLong(), source.getInt());
    }

    private static long mix(long hash, long value) {
        long product = (hash ^ value) * 0x9e3779b97f4a7c15L + 1;
        return product ^ (product >>> 32);
    }
}
