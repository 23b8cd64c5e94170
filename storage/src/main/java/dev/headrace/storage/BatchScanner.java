package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.records.Marker;
import dev.headrace.protocol.records.SnappyClaims;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Walks a segment's batches through a window of fixed size, however large they are. One thread uses it. */
final class BatchScanner implements AutoCloseable {
    private static final int WINDOW_BYTES = 256 * 1024;
    private static final int MIN_READ_BYTES = 8 * 1024;
    private static final int CHECKSUMMED_FROM = DefaultRecordBatch.CRC_OFFSET + Integer.BYTES;

    /** Windows beyond these are left to the garbage collector. */
    private static final Queue<ByteBuffer> SPARE_WINDOWS = new ArrayBlockingQueue<>(16);

    private final Segment segment;
    private final ByteSource file;
    private final long limitPosition;
    private final ByteBuffer window;
    private final ByteBuf windowView;
    private final CRC32C crc = new CRC32C();

    private long windowPosition;
    private int windowBytes;
    private long expectedEndPosition = Long.MAX_VALUE;
    private Mark before;
    private Mark after;

    BatchScanner(Segment segment, ByteSource file, Mark from, long limitPosition) {
        this.segment = segment;
        this.file = file;
        this.limitPosition = limitPosition;
        this.before = from;
        this.after = from;
        ByteBuffer spare = SPARE_WINDOWS.poll();
        this.window = spare != null ? spare.clear() : ByteBuffer.allocateDirect(WINDOW_BYTES);
        this.windowView = Unpooled.wrappedBuffer(window);
    }

    /** Says that about this much more will be wanted, so that little is read ahead in vain. */
    void expectBytes(long count) {
        expectedEndPosition = after.position() + count;
    }

    /** The boundary before the current batch. */
    Mark before() {
        return before;
    }

    /** The boundary after the current batch. */
    Mark after() {
        return after;
    }

    /** Moves to the next batch, or returns null at the limit. Only the header's plausibility is checked. */
    @Nullable
    BatchHeader next() throws IOException {
        before = after;
        long remaining = limitPosition - before.position();
        if (remaining <= 0) {
            return null;
        }
        if (remaining < Batch.HEADER_BYTES) {
            throw corrupt("a batch's header is cut short");
        }
        int at = load(before.position(), Batch.HEADER_BYTES);
        BatchHeader batch = BatchHeader.of(windowView, at);
        if (Batch.magic(windowView, at) != Batch.MAGIC || batch.sizeBytes() < Batch.HEADER_BYTES) {
            throw corrupt("no batch starts here");
        }
        if (batch.sizeBytes() > remaining) {
            throw corrupt("a batch runs past the end");
        }
        if (batch.baseOffset() < before.offset() || batch.endOffset() <= batch.baseOffset()) {
            throw corrupt("a batch's offsets are out of order");
        }
        after = before.after(batch);
        return batch;
    }

    /** Checks the current batch against its checksum. */
    void verify(BatchHeader batch) throws IOException {
        crc.reset();
        for (long position = before.position() + CHECKSUMMED_FROM; position < after.position(); ) {
            int at = load(position, 1);
            int count = (int) Math.min(windowBytes - at, after.position() - position);
            crc.update(window.limit(at + count).position(at));
            position += count;
        }
        requireChecksum(batch, (int) crc.getValue());
    }

    /** A checked copy of the current batch. */
    MemoryRecords records(BatchHeader batch) throws IOException {
        // Checking first keeps a damaged length from deciding how much is allocated.
        verify(batch);
        ByteBuffer copy = ByteBuffer.allocate(batch.sizeBytes());
        while (copy.hasRemaining()) {
            int at = load(before.position() + copy.position(), 1);
            copy.put(window.limit(Math.min(windowBytes, at + copy.remaining())).position(at));
        }
        return MemoryRecords.readableRecords(copy.flip());
    }

    /** What the current batch says if it is a control batch, and otherwise null. */
    @Nullable
    Marker marker(BatchHeader batch) throws IOException {
        try {
            return batch.control() ? Marker.read(decodable(batch)) : null;
        } catch (RuntimeException unreadable) {
            // Kafka's reader reports garbage with all manner of unchecked exceptions.
            throw corrupt("a control batch holds no transaction marker");
        }
    }

    /** The first record of the current batch that is wanted, without its key and value, or null. */
    @Nullable
    Record firstRecord(BatchHeader batch, Predicate<Record> wanted) throws IOException {
        try (CloseableIterator<Record> records = decodable(batch).skipKeyValueIterator(BufferSupplier.NO_CACHING)) {
            while (records.hasNext()) {
                Record record = records.next();
                if (wanted.test(record)) {
                    return record;
                }
            }
            return null;
        } catch (RuntimeException e) {
            // It does not stop the log, since the codecs report a lack of memory in the same way.
            throw new IOException(corrupt("a batch's records cannot be read").getMessage(), e);
        }
    }

    private MutableRecordBatch decodable(BatchHeader batch) throws IOException {
        MemoryRecords copy = records(batch);
        SnappyClaims.check(copy.buffer());
        return copy.batches().iterator().next();
    }

    /** Reads on to a mark that is known to be right, which proves the headers on the way from {@code from}. */
    void confirmAt(Mark known, Mark from) throws IOException {
        while (after.position() < known.position() && next() != null) {
            // Each step adds a header to the digest.
        }
        if (!after.equals(known)) {
            throw new CorruptSegmentException(
                    segment, from, "a batch's header before byte " + known.position() + " is not as it was written");
        }
    }

    private void requireChecksum(BatchHeader batch, int actual) throws CorruptSegmentException {
        if (actual != batch.checksum()) {
            throw corrupt("a batch does not match its checksum");
        }
    }

    /** Brings at least this many bytes into the window, and returns where in it they start. */
    private int load(long position, int count) throws IOException {
        if (position < windowPosition || position + count > windowPosition + windowBytes) {
            long wanted = Math.max(MIN_READ_BYTES, Math.max(expectedEndPosition, after.position()) - position);
            window.clear().limit((int) Math.min(Math.min(WINDOW_BYTES, wanted), limitPosition - position));
            file.read(window, position);
            windowPosition = position;
            windowBytes = window.position();
            if (windowBytes < count) {
                throw corrupt("the file has been cut short");
            }
        }
        window.clear();
        return (int) (position - windowPosition);
    }

    private CorruptSegmentException corrupt(String problem) {
        return new CorruptSegmentException(segment, before, problem);
    }

    @Override
    public void close() {
        SPARE_WINDOWS.offer(window);
    }
}
