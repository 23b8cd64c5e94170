package dev.headrace.protocol.records;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.fuzz.FuzzTarget;
import dev.headrace.protocol.fuzz.SeededFuzz;
import dev.headrace.protocol.fuzz.Trial;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class BatchFuzzTest {
    private static final int BASE_TIMESTAMP_AT = 27;

    @Test
    void everyBatchIsRefusedOrReadAlikeByAll() throws Exception {
        SeededFuzz.check(new BatchFuzz(), 1_000);
    }

    /** Kafka's reader drops the bits beyond 32, and others do not. */
    @Test
    void aLengthOfMoreThan32BitsIsRefused() throws Exception {
        // After its size come the attributes, both deltas, the key's length, a null value and no headers.
        byte[] record = {20, 0, 0, 0, -128, -128, -128, -128, 0x10, 1, 0};
        byte[] header = Arrays.copyOf(bytes(Batches.records("")), Batch.HEADER_BYTES);
        byte[] batch = ByteBuffer.allocate(header.length + record.length)
                .put(header)
                .put(record)
                .array();

        Trial.check(new BatchFuzz(), FuzzTarget.input(batch, 0, BatchFuzz.SEAL));
    }

    @Test
    void aTimestampSoEarlyThatItsAgeOverflowsIsTooOld() throws Exception {
        byte[] batch = bytes(Batches.records(""));
        ByteBuffer.wrap(batch).putLong(BASE_TIMESTAMP_AT, Long.MIN_VALUE);

        Trial.check(new BatchFuzz(), FuzzTarget.input(batch, BatchFuzz.LIMITED_PAST, BatchFuzz.SEAL));
    }

    @Test
    void anEmptyLz4BlockDoesNotHideWhatFollowsIt() throws Exception {
        byte[] whole =
                BatchFuzz.bytes(MemoryRecords.withRecords(Compression.lz4().build(), Batches.records("a")));
        // In place of the end mark: a block of one byte that holds nothing, and a size that is too large.
        byte[] batch = ByteBuffer.allocate(whole.length + 5)
                .put(whole, 0, whole.length - Integer.BYTES)
                .put(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 1})
                .array();

        Trial.check(new BatchFuzz(), FuzzTarget.input(batch, 0, BatchFuzz.SEAL));
    }

    private static byte[] bytes(SimpleRecord[] records) {
        return BatchFuzz.bytes(MemoryRecords.withRecords(Compression.NONE, records));
    }
}
