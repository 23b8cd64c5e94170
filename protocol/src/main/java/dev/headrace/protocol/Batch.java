package dev.headrace.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;

/**
 * Reads the header of a record batch (magic 2) where it lies, at index {@code at} of a buffer. The checksum covers
 * everything from the attributes on, so the base offset and leader epoch can be set without recomputing it.
 */
public final class Batch {
    /** The size of a batch that has no records. */
    public static final int HEADER_BYTES = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;

    /** The base offset and the length, which the length does not count. */
    public static final int PREFIX_BYTES = 12;

    public static final byte MAGIC = 2;

    private static final int LENGTH_AT = 8;
    private static final int LEADER_EPOCH_AT = 12;
    private static final int MAGIC_AT = 16;
    private static final int CRC_AT = 17;
    private static final int ATTRIBUTES_AT = 21;
    private static final int LAST_OFFSET_DELTA_AT = 23;
    private static final int BASE_TIMESTAMP_AT = 27;
    private static final int MAX_TIMESTAMP_AT = 35;
    private static final int PRODUCER_ID_AT = 43;
    private static final int PRODUCER_EPOCH_AT = 51;
    private static final int BASE_SEQUENCE_AT = 53;
    private static final int RECORD_COUNT_AT = 57;

    private static final int CODEC_MASK = 0x07;
    private static final int LOG_APPEND_TIME_FLAG = 0x08;
    private static final int TRANSACTIONAL_FLAG = 0x10;
    private static final int CONTROL_FLAG = 0x20;
    private static final int DELETE_HORIZON_FLAG = 0x40;

    private static final ThreadLocal<CRC32C> CRC = ThreadLocal.withInitial(CRC32C::new);

    private Batch() {}

    public static long baseOffset(ByteBuf buffer, int at) {
        return buffer.getLong(at);
    }

    public static int lastOffsetDelta(ByteBuf buffer, int at) {
        return buffer.getInt(at + LAST_OFFSET_DELTA_AT);
    }

    /** The offset after the batch's last. */
    public static long endOffset(ByteBuf buffer, int at) {
        return baseOffset(buffer, at) + lastOffsetDelta(buffer, at) + 1;
    }

    /** The size that the header claims, prefix included. Below {@link #HEADER_BYTES} it is nonsense. */
    public static int sizeBytes(ByteBuf buffer, int at) {
        return PREFIX_BYTES + buffer.getInt(at + LENGTH_AT);
    }

    public static int leaderEpoch(ByteBuf buffer, int at) {
        return buffer.getInt(at + LEADER_EPOCH_AT);
    }

    public static byte magic(ByteBuf buffer, int at) {
        return buffer.getByte(at + MAGIC_AT);
    }

    /** The id of the compression codec; 0 is none. */
    public static int codec(ByteBuf buffer, int at) {
        return attributes(buffer, at) & CODEC_MASK;
    }

    public static boolean hasLogAppendTime(ByteBuf buffer, int at) {
        return (attributes(buffer, at) & LOG_APPEND_TIME_FLAG) != 0;
    }

    public static boolean isTransactional(ByteBuf buffer, int at) {
        return (attributes(buffer, at) & TRANSACTIONAL_FLAG) != 0;
    }

    public static boolean isControl(ByteBuf buffer, int at) {
        return (attributes(buffer, at) & CONTROL_FLAG) != 0;
    }

    /** Whether compaction has replaced the base timestamp with the time at which the batch's tombstones may go. */
    public static boolean hasDeleteHorizon(ByteBuf buffer, int at) {
        return (attributes(buffer, at) & DELETE_HORIZON_FLAG) != 0;
    }

    public static long baseTimestamp(ByteBuf buffer, int at) {
        return buffer.getLong(at + BASE_TIMESTAMP_AT);
    }

    public static long maxTimestamp(ByteBuf buffer, int at) {
        return buffer.getLong(at + MAX_TIMESTAMP_AT);
    }

    /** Negative when the producer is not idempotent. */
    public static long producerId(ByteBuf buffer, int at) {
        return buffer.getLong(at + PRODUCER_ID_AT);
    }

    public static short producerEpoch(ByteBuf buffer, int at) {
        return buffer.getShort(at + PRODUCER_EPOCH_AT);
    }

    public static int baseSequence(ByteBuf buffer, int at) {
        return buffer.getInt(at + BASE_SEQUENCE_AT);
    }

    /** Sequences wrap to zero after {@link Integer#MAX_VALUE}. */
    public static int lastSequence(ByteBuf buffer, int at) {
        return DefaultRecordBatch.incrementSequence(baseSequence(buffer, at), lastOffsetDelta(buffer, at));
    }

    public static int recordCount(ByteBuf buffer, int at) {
        return buffer.getInt(at + RECORD_COUNT_AT);
    }

    /** Whether the stored checksum is right. The whole batch must be in the buffer. */
    public static boolean checksumMatches(ByteBuf buffer, int at) {
        return buffer.getInt(at + CRC_AT) == checksum(buffer, at);
    }

    /** Like {@link #checksumMatches}, without allocating, for the one thread that reads this buffer directly. */
    public static boolean checksumMatchesUnshared(ByteBuf buffer, int at) {
        ByteBuffer covered = buffer.internalNioBuffer(at + ATTRIBUTES_AT, sizeBytes(buffer, at) - ATTRIBUTES_AT);
        return buffer.getInt(at + CRC_AT) == checksum(covered);
    }

    /** Gives the batch its place in a log. */
    public static void place(ByteBuf buffer, int at, long baseOffset, int leaderEpoch) {
        buffer.setLong(at, baseOffset);
        buffer.setInt(at + LEADER_EPOCH_AT, leaderEpoch);
    }

    /** Sets the batch's timestamp and its type, and the checksum to match. */
    public static void stamp(ByteBuf buffer, int at, long maxTimestamp, boolean logAppendTime) {
        int others = attributes(buffer, at) & ~LOG_APPEND_TIME_FLAG;
        buffer.setShort(at + ATTRIBUTES_AT, logAppendTime ? others | LOG_APPEND_TIME_FLAG : others);
        buffer.setLong(at + MAX_TIMESTAMP_AT, maxTimestamp);
        seal(buffer, at);
    }

    /** Says what the batch holds now that records have been taken out. {@link #seal} it afterwards. */
    public static void resize(ByteBuf buffer, int at, int sizeBytes, int recordCount) {
        buffer.setInt(at + LENGTH_AT, sizeBytes - PREFIX_BYTES);
        buffer.setInt(at + RECORD_COUNT_AT, recordCount);
    }

    /** Has the batch end before this offset. {@link #seal} it afterwards. */
    public static void endAt(ByteBuf buffer, int at, long endOffset) {
        buffer.setInt(at + LAST_OFFSET_DELTA_AT, (int) (endOffset - 1 - baseOffset(buffer, at)));
    }

    /** Says that the records are no longer compressed. {@link #seal} it afterwards. */
    public static void clearCodec(ByteBuf buffer, int at) {
        buffer.setShort(at + ATTRIBUTES_AT, attributes(buffer, at) & ~CODEC_MASK);
    }

    /** Sets the checksum to match the contents. */
    public static void seal(ByteBuf buffer, int at) {
        buffer.setInt(at + CRC_AT, checksum(buffer, at));
    }

    private static int attributes(ByteBuf buffer, int at) {
        return buffer.getShort(at + ATTRIBUTES_AT);
    }

    private static int checksum(ByteBuf buffer, int at) {
        return checksum(buffer.nioBuffer(at + ATTRIBUTES_AT, sizeBytes(buffer, at) - ATTRIBUTES_AT));
    }

    private static int checksum(ByteBuffer covered) {
        CRC32C crc = CRC.get();
        crc.reset();
        crc.update(covered);
        return (int) crc.getValue();
    }
}
