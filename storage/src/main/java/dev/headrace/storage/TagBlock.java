package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.records.RecordCursor;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.kafka.common.utils.internals.ByteUtils;

/**
 * Builds the part of a tag index that describes a run of batches; {@link TagLookup} reads it. For each batch it has, as
 * varints, its size, how far it moves the offset, and twice its number of entries, plus one if they are located. If there
 * are entries, the checksum of the batch's header and the entries follow.
 *
 * <p>An entry is a tag's hash. A located one goes on with where its record starts, counted from the last entry's record,
 * and the record's size and checksum, so that the record can be read and trusted without the rest of its batch.
 */
final class TagBlock {
    /** A smaller batch costs about as much to read as one record of it. */
    static final int PAGE_BYTES = 4096;

    /** Located entries for smaller records would take too large a share of the disk. */
    private static final int MIN_LOCATED_RECORD_BYTES = 48;

    private static final int MAX_VARLONG_BYTES = 10;

    private final List<byte[]> names;
    private final ByteBuf body = heapBuffer();
    private final ByteBuf entries = heapBuffer();
    private final ByteBuffer varint = ByteBuffer.allocate(MAX_VARLONG_BYTES);
    private final BitSet seen = new BitSet();
    private long endOffset;

    TagBlock(TagHeaders headers, long startOffset) {
        this.names = headers.encoded();
        this.endOffset = startOffset;
    }

    /** Grows as needed, and is left to the garbage collector. */
    static ByteBuf heapBuffer() {
        return Unpooled.buffer();
    }

    static int checksum(byte[] bytes, int at, int length) {
        var crc = new CRC32C();
        crc.update(bytes, at, length);
        return (int) crc.getValue();
    }

    /** Adds the batch that fills the buffer. */
    void add(ByteBuf batch, RecordCursor records) throws IOException {
        int sizeBytes = Batch.sizeBytes(batch, 0);
        boolean located = Batch.codec(batch, 0) == 0
                && sizeBytes > PAGE_BYTES
                && Batch.recordCount(batch, 0) <= sizeBytes / MIN_LOCATED_RECORD_BYTES;
        int count = describeRecords(batch, records, located);
        put(body, sizeBytes);
        put(body, Batch.endOffset(batch, 0) - endOffset);
        put(body, 2L * count + (located ? 1 : 0));
        if (count > 0) {
            body.writeInt(checksum(batch.array(), batch.arrayOffset(), Batch.HEADER_BYTES));
            body.writeBytes(entries);
        }
        endOffset = Batch.endOffset(batch, 0);
    }

    private int describeRecords(ByteBuf batch, RecordCursor records, boolean located) throws IOException {
        entries.clear();
        seen.clear();
        int count = 0;
        int lastStart = batch.arrayOffset();
        for (records.open(batch, 0); records.next(); ) {
            int recordChecksum = 0;
            while (records.nextHeader()) {
                int hash = hashOfTag(records);
                if (hash < 0 || (!located && seen.get(hash))) {
                    continue;
                }
                count++;
                entries.writeChar(hash);
                if (located) {
                    if (records.start() != lastStart) {
                        recordChecksum = checksum(records.bytes(), records.start(), records.sizeBytes());
                    }
                    put(entries, (long) records.start() - lastStart);
                    put(entries, records.sizeBytes());
                    entries.writeInt(recordChecksum);
                    lastStart = records.start();
                } else {
                    seen.set(hash);
                }
            }
        }
        return count;
    }

    /** Negative if the current header is no tag. */
    private int hashOfTag(RecordCursor record) {
        for (byte[] name : names) {
            if (record.headerIs(name)) {
                return TagQuery.hash(name, record.bytes(), record.headerValueAt(), record.headerValueLength());
            }
        }
        return -1;
    }

    private void put(ByteBuf target, long number) {
        ByteUtils.writeVarlong(number, varint.clear());
        target.writeBytes(varint.flip());
    }

    ByteBuffer encoded() {
        return body.nioBuffer();
    }
}
