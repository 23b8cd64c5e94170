package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.BufferSupplier;

/** Compressed records, streamed through a small window so that memory does not depend on how far they expand. */
final class InflatingInput extends RecordInput implements AutoCloseable {
    private final CompressionType codec;
    private final InputStream stream;
    private final byte[] window;
    private final long limitBytes;
    private long inflatedBytes;
    private int next;
    private int filled;

    InflatingInput(
            CompressionType codec, ByteBuffer compressed, long limitBytes, byte[] window, BufferSupplier buffers) {
        this.codec = codec;
        this.window = window;
        this.limitBytes = limitBytes;
        if (codec == CompressionType.SNAPPY && SnappyClaims.inflatedBytes(compressed) > limitBytes) {
            throw new InflationLimit(limitBytes);
        }
        try {
            stream = Compression.of(codec).build().wrapForInput(compressed, Batch.MAGIC, buffers);
        } catch (KafkaException e) {
            throw undecodable(codec);
        }
    }

    @Override
    byte readByte() {
        if (atEnd()) {
            throw endedEarly();
        }
        return window[next++];
    }

    @Override
    void skip(int count) {
        for (int left = count; left > 0; ) {
            if (atEnd()) {
                throw endedEarly();
            }
            int step = Math.min(left, filled - next);
            next += step;
            left -= step;
        }
    }

    @Override
    long position() {
        return inflatedBytes - (filled - next);
    }

    @Override
    boolean atEnd() {
        return next == filled && !refill();
    }

    private boolean refill() {
        int count;
        boolean pastEmptyBlock = false;
        try {
            count = stream.read(window, 0, window.length);
            for (; count == 0; count = stream.read(window, 0, window.length)) {
                pastEmptyBlock = true;
            }
        } catch (IOException | RuntimeException e) {
            // The codecs report garbage with all manner of unchecked exceptions.
            throw undecodable(codec);
        }
        if (count < 0) {
            return false;
        }
        if (pastEmptyBlock) {
            // Kafka's consumer takes an empty LZ4 block for the end, and other readers go on.
            throw undecodable(codec);
        }
        next = 0;
        filled = count;
        inflatedBytes += count;
        if (inflatedBytes > limitBytes) {
            throw new InflationLimit(limitBytes);
        }
        return true;
    }

    static Refusal undecodable(CompressionType codec) {
        return new Refusal(
                Errors.INVALID_RECORD,
                "The batch is marked as " + codec.name + " but cannot be decompressed. Check the client's codec.");
    }

    @Override
    public void close() {
        try {
            stream.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
