package dev.headrace.replication.simulation;

import dev.headrace.protocol.Batches;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** A batch as its producer made it. The producer id is -1 unless the producer is idempotent. */
record Sent(long producerId, int sequence, List<Pair> records, long timestampMs) {
    /** No two records have the same value. A tombstone has none. */
    record Pair(String key, String value) {
        /** Each byte becomes a character, so that binary keys stay distinct. */
        static Pair of(Record record) {
            return new Pair(text(record.key()), text(record.value()));
        }

        private static String text(ByteBuffer bytes) {
            return bytes == null ? null : new String(Utils.toArray(bytes), StandardCharsets.ISO_8859_1);
        }
    }

    /** A batch that was made elsewhere, and whose sequence the ledger need not follow. */
    static Sent of(MemoryRecords batch) {
        List<Pair> records = new ArrayList<>();
        batch.records().forEach(record -> records.add(Pair.of(record)));
        return new Sent(-1, -1, records, 0);
    }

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
