package dev.headrace.replication.simulation;

import dev.headrace.protocol.Batches;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A batch as its producer made it. The producer id is -1 unless the producer is idempotent. */
record Sent(long producerId, int sequence, List<Pair> records, long timestampMs) {
    /** No two records have the same value. A tombstone has none. */
    record Pair(String key, String value) {}

    byte[] encode() {
        SimpleRecord[] simple = records.stream()
                .map(pair -> Batches.record(timestampMs, pair.key(), pair.value()))
                .toArray(SimpleRecord[]::new);
        ByteBuffer buffer = (producerId < 0
                        ? MemoryRecords.withRecords(Compression.NONE, simple)
                        : MemoryRecords.withIdempotentRecords(
                                Compression.NONE, producerId, (short) 0, sequence, simple))
                .buffer();
        var bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }
}
