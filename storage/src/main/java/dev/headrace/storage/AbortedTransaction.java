package dev.headrace.storage;

import java.nio.ByteBuffer;

/** The stretch of a log in which one producer's batches were aborted. */
public record AbortedTransaction(long producerId, long firstOffset, long markerOffset) {
    static final int BYTES = 3 * Long.BYTES;

    /** Whether the transactional batch of this producer at this offset is one of them. */
    public boolean covers(long batchProducerId, long baseOffset) {
        return batchProducerId == producerId && baseOffset >= firstOffset && baseOffset < markerOffset;
    }

    void writeTo(ByteBuffer target) {
        target.putLong(producerId).putLong(firstOffset).putLong(markerOffset);
    }

    static AbortedTransaction readFrom(ByteBuffer source) {
        return new AbortedTransaction(source.getLong(), source.getLong(), source.getLong());
    }
}
