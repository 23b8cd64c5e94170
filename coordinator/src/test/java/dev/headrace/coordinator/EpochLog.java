package dev.headrace.coordinator;

import dev.headrace.coordinator.runtime.CoordinatorLog;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A partition as its in-sync set holds it. Offsets are real, and only the latest leader's writes are acknowledged. */
final class EpochLog {
    private record Write(MemoryRecords batch, CompletableFuture<Void> acknowledged) {}

    private final TreeMap<Long, SimpleRecord> records = new TreeMap<>();
    private long endOffset;
    private Leader leader = new Leader();
    boolean acknowledgesAtOnce = true;

    private final class Leader implements CoordinatorLog {
        final Deque<Write> inFlight = new ArrayDeque<>();

        @Override
        public CompletableFuture<Extent> awaitAcknowledged() {
            return leader == this
                    ? CompletableFuture.completedFuture(new Extent(0, endOffset))
                    : new CompletableFuture<>();
        }

        @Override
        public CompletableFuture<Chunk> read(long offset, long limitOffset) {
            SimpleRecord[] found = records.subMap(offset, limitOffset).values().toArray(SimpleRecord[]::new);
            return CompletableFuture.completedFuture(
                    new Chunk(MemoryRecords.withRecords(Compression.NONE, found), limitOffset));
        }

        @Override
        public CompletableFuture<?> append(MemoryRecords batch) {
            inFlight.add(new Write(batch, new CompletableFuture<>()));
            return inFlight.getLast().acknowledged();
        }

        @Override
        public void submit() {
            if (acknowledgesAtOnce && leader == this) {
                acknowledge(inFlight.size());
            }
        }
    }

    /** The last leader is not told. The first few of its writes in flight are in the log, though it never hears so. */
    CoordinatorLog elect(int survivingWrites) {
        leader.inFlight.stream().limit(survivingWrites).forEach(this::store);
        leader = new Leader();
        return leader;
    }

    void acknowledge(int writes) {
        for (int i = 0; i < writes && !leader.inFlight.isEmpty(); i++) {
            Write write = leader.inFlight.removeFirst();
            store(write);
            write.acknowledged().complete(null);
        }
    }

    private void store(Write write) {
        write.batch().records().forEach(record -> records.put(endOffset++, new SimpleRecord(record)));
    }

    /** Below the offset, only the last record of each key is left, and no tombstone. */
    void compactBelow(long offset) {
        var seen = new HashSet<ByteBuffer>();
        records.headMap(offset, false)
                .descendingMap()
                .values()
                .removeIf(record -> !seen.add(record.key()) || record.value() == null);
    }

    long endOffset() {
        return endOffset;
    }

    int recordCount() {
        return records.size();
    }

    /** The type of the record at the offset. */
    int typeAt(long offset) {
        return records.get(offset).key().getShort(0);
    }
}
