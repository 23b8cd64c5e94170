package dev.headrace.replication;

import dev.headrace.storage.Log;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One read of batches that a follower lacks. It blocks, so it runs on a disk thread. */
record SegmentRead(Log log, long offset, long limitOffset) {
    /** Small, because live batches queue behind it on the link. */
    static final int CHUNK_BYTES = 512 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(SegmentRead.class);

    /** Whoever receives it releases the batches. */
    record Chunk(ByteBuf batches, long endOffset) {}

    /** Returns null if there is nothing in the range, or it cannot be read. */
    @Nullable
    Chunk run() {
        try (LogSlice slice = log.read(new ReadRange(offset, limitOffset, CHUNK_BYTES, true))) {
            return slice.sizeBytes() == 0 ? null : new Chunk(copy(slice), slice.endOffset());
        } catch (OffsetOutOfRangeException overtakenByRetention) {
            return null;
        } catch (IOException e) {
            LOG.warn("Could not read records for a follower: {}", e.getMessage());
            return null;
        } catch (RuntimeException | OutOfMemoryError e) {
            // A read that never reported would keep its stream, and its share of the link, waiting for ever.
            LOG.error("Could not read records for a follower", e);
            return null;
        }
    }

    private static ByteBuf copy(LogSlice slice) throws IOException {
        ByteBuf batches = ByteBufAllocator.DEFAULT.directBuffer(slice.sizeBytes());
        try {
            slice.copyTo(batches.nioBuffer(0, slice.sizeBytes()));
            return batches.writerIndex(slice.sizeBytes()).retain();
        } finally {
            batches.release();
        }
    }
}
