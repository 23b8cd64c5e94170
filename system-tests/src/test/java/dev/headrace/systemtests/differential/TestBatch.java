package dev.headrace.systemtests.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A record batch as bytes, any of which a scenario may spoil. Every change gives a new batch. */
final class TestBatch {
    /** The time that records carry: well within retention, and too old to be mistaken for a broker's clock. */
    static final long T0 = System.currentTimeMillis() - Duration.ofDays(1).toMillis();

    static final int BASE_OFFSET = 0;
    static final int LENGTH = 8;
    static final int LEADER_EPOCH = 12;
    static final int MAGIC = 16;
    static final int CRC = 17;
    static final int ATTRIBUTES = 21;
    static final int LAST_OFFSET_DELTA = 23;
    static final int MAX_TIMESTAMP = 35;
    static final int PRODUCER_ID = 43;
    static final int PRODUCER_EPOCH = 51;
    static final int BASE_SEQUENCE = 53;
    static final int COUNT = 57;
    static final int RECORDS = 61;

    static final int LOG_APPEND_TIME = 0x08;
    static final int TRANSACTIONAL = 0x10;
    static final int CONTROL = 0x20;

    private final byte[] bytes;

    private TestBatch(byte[] bytes) {
        this.bytes = bytes;
    }

    static TestBatch batch(String value) {
        return batch("none", values(value));
    }

    static TestBatch batch(String... values) {
        return batch("none", values(values));
    }

    static TestBatch batch(String codec, SimpleRecord... records) {
        return of(MemoryRecords.withRecords(Compression.of(codec).build(), records));
    }

    static TestBatch of(MemoryRecords records) {
        byte[] bytes = new byte[records.sizeInBytes()];
        records.buffer().get(bytes);
        return new TestBatch(bytes);
    }

    /** Records without keys, a millisecond apart. */
    static SimpleRecord[] values(String... values) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> record(T0 + i, null, values[i]))
                .toArray(SimpleRecord[]::new);
    }

    static SimpleRecord record(long timestampMs, String key, String value) {
        return new SimpleRecord(
                timestampMs, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    TestBatch from(long producerId, int epoch, int sequence) {
        return edit(buffer -> buffer.putLong(PRODUCER_ID, producerId)
                .putShort(PRODUCER_EPOCH, (short) epoch)
                .putInt(BASE_SEQUENCE, sequence));
    }

    TestBatch flagged(int attributes) {
        return edit(buffer -> buffer.putShort(ATTRIBUTES, (short) (buffer.getShort(ATTRIBUTES) | attributes)));
    }

    /** Changes bytes and corrects the checksum, so that the broker has to look further. */
    TestBatch edit(Consumer<ByteBuffer> change) {
        return damage(change.andThen(buffer -> {
            var crc = new CRC32C();
            crc.update(buffer.duplicate().position(ATTRIBUTES));
            buffer.putInt(CRC, (int) crc.getValue());
        }));
    }

    /** Changes bytes and leaves the checksum as it was. */
    TestBatch damage(Consumer<ByteBuffer> change) {
        byte[] copy = bytes.clone();
        change.accept(ByteBuffer.wrap(copy));
        return new TestBatch(copy);
    }

    /** Cuts or pads the bytes, and leaves the header as it was. */
    TestBatch cutTo(int sizeBytes) {
        return new TestBatch(Arrays.copyOf(bytes, sizeBytes));
    }

    /** Cuts or pads the bytes, and makes the length and the checksum agree. */
    TestBatch resizedBy(int deltaBytes) {
        return cutTo(sizeBytes() + deltaBytes).edit(buffer -> buffer.putInt(LENGTH, buffer.capacity() - LEADER_EPOCH));
    }

    TestBatch followedBy(TestBatch next) {
        return new TestBatch(ByteBuffer.allocate(bytes.length + next.bytes.length)
                .put(bytes)
                .put(next.bytes)
                .array());
    }

    int sizeBytes() {
        return bytes.length;
    }

    MemoryRecords records() {
        return MemoryRecords.readableRecords(ByteBuffer.wrap(bytes.clone()));
    }
}
