package dev.headrace.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Builds record batches as a producer would. The caller releases each buffer, or hands it on. */
public final class Batches {
    private Batches() {}

    public static ByteBuf of(String... values) {
        return buffer(MemoryRecords.withRecords(Compression.NONE, records(values)));
    }

    public static ByteBuf idempotent(long producerId, int epoch, int sequence, String... values) {
        return buffer(MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) epoch, sequence, records(values)));
    }

    public static ByteBuf transactional(long producerId, int epoch, int sequence, String... values) {
        return buffer(MemoryRecords.withTransactionalRecords(
                Compression.NONE, producerId, (short) epoch, sequence, records(values)));
    }

    public static SimpleRecord record(long timestampMs, String key, String value) {
        return new SimpleRecord(timestampMs, bytes(key), bytes(value));
    }

    public static SimpleRecord[] records(String... values) {
        return Arrays.stream(values)
                .map(value -> record(FakeScheduler.START_WALL_CLOCK_MS, null, value))
                .toArray(SimpleRecord[]::new);
    }

    public static ByteBuf buffer(MemoryRecords records) {
        return ByteBufAllocator.DEFAULT.directBuffer(records.sizeInBytes()).writeBytes(records.buffer());
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
