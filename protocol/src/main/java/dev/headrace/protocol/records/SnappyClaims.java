package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.apache.kafka.common.record.internal.CompressionType;

/**
 * Reads the sizes that snappy data claims for itself. The decoder allocates whatever a block claims before it looks at
 * the block, so ten bytes could cost two gigabytes; the claims are therefore checked first.
 */
public final class SnappyClaims {
    /** Java clients wrap their blocks in a stream with this magic; librdkafka and sarama send one bare block. */
    private static final long STREAM_MAGIC = 0x82534e4150505900L;

    private static final int STREAM_HEADER_BYTES = 16;

    /** Snappy's best case is 64 bytes from 3. */
    private static final int MAX_EXPANSION = 22;

    private SnappyClaims() {}

    /** Throws a {@link dev.headrace.protocol.Refusal} if the batch that fills the buffer claims the impossible. */
    public static void check(ByteBuffer batch) {
        if (Batch.codec(Unpooled.wrappedBuffer(batch), 0) == CompressionType.SNAPPY.id) {
            inflatedBytes(batch.slice(Batch.HEADER_BYTES, batch.limit() - Batch.HEADER_BYTES));
        }
    }

    static long inflatedBytes(ByteBuffer data) {
        int at = data.position();
        if (!startsStream(data, at)) {
            return blockClaim(data, at, data.remaining());
        }
        long total = 0;
        while (data.limit() - at >= Integer.BYTES) {
            if (startsStream(data, at)) {
                at += STREAM_HEADER_BYTES;
                continue;
            }
            int blockBytes = data.getInt(at);
            at += Integer.BYTES;
            if (blockBytes < 0 || blockBytes > data.limit() - at) {
                throw InflatingInput.undecodable(CompressionType.SNAPPY);
            }
            total += blockClaim(data, at, blockBytes);
            at += blockBytes;
        }
        return total;
    }

    private static boolean startsStream(ByteBuffer data, int at) {
        return data.limit() - at >= STREAM_HEADER_BYTES && data.getLong(at) == STREAM_MAGIC;
    }

    private static long blockClaim(ByteBuffer data, int at, int blockBytes) {
        long claim = 0;
        for (int i = 0; i < Math.min(5, blockBytes); i++) {
            byte next = data.get(at + i);
            claim |= (long) (next & 0x7f) << (7 * i);
            if (next >= 0 && claim <= (long) blockBytes * MAX_EXPANSION) {
                return claim;
            }
        }
        throw InflatingInput.undecodable(CompressionType.SNAPPY);
    }
}
