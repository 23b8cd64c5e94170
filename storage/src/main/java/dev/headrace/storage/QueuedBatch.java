package dev.headrace.storage;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** A batch that has been appended but not written. Whoever holds it releases the buffer. */
record QueuedBatch(BatchHeader header, ByteBuf buffer) {
    static void releaseAll(List<QueuedBatch> batches) {
        for (QueuedBatch batch : batches) {
            batch.buffer.release();
        }
    }
}
