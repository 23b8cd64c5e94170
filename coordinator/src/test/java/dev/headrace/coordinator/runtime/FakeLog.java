package dev.headrace.coordinator.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A partition in memory that acknowledges when the test says so. Each batch takes one offset. */
public final class FakeLog implements CoordinatorLog {
    private record Waiter(int batchCount, CompletableFuture<Void> done) {}

    private final List<MemoryRecords> batches = new ArrayList<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private int acknowledged;
    private int submitted;

    public boolean acknowledgesAtOnce = true;
    public int appendsToRefuse;
    public int readsToFail;

    @Override
    public CompletableFuture<Extent> awaitAcknowledged() {
        int end = batches.size();
        return whenAcknowledged(end).thenApply(done -> new Extent(0, end));
    }

    @Override
    public CompletableFuture<Chunk> read(long offset, long limitOffset) {
        if (readsToFail > 0) {
            readsToFail--;
            return CompletableFuture.failedFuture(new IOException("the read failed"));
        }
        return CompletableFuture.completedFuture(new Chunk(batches.get((int) offset), offset + 1));
    }

    @Override
    public CompletableFuture<?> append(MemoryRecords batch) {
        if (appendsToRefuse > 0) {
            appendsToRefuse--;
            throw new IllegalStateException("the append was refused");
        }
        batches.add(batch);
        return whenAcknowledged(batches.size());
    }

    @Override
    public void submit() {
        submitted = batches.size();
        if (acknowledgesAtOnce) {
            acknowledgeAll();
        }
    }

    public void acknowledgeAll() {
        acknowledge(submitted - acknowledged);
    }

    /** Acknowledges up to that many more batches. One that was never submitted stays unwritten. */
    public void acknowledge(int count) {
        acknowledged = Math.min(submitted, acknowledged + count);
        var due = waiters.stream()
                .filter(waiter -> waiter.batchCount() <= acknowledged)
                .toList();
        waiters.removeIf(waiter -> waiter.batchCount() <= acknowledged);
        due.forEach(waiter -> waiter.done().complete(null));
    }

    /** Fails the writes in flight. The first few of them reach the log all the same. */
    public void failWrites(int surviving) {
        batches.subList(Math.min(batches.size(), acknowledged + surviving), batches.size())
                .clear();
        acknowledged = batches.size();
        submitted = acknowledged;
        var failed = List.copyOf(waiters);
        waiters.clear();
        failed.forEach(waiter -> waiter.done().completeExceptionally(new IOException("the write failed")));
    }

    public void addAcknowledged(MemoryRecords batch) {
        batches.add(batch);
        submitted = batches.size();
        acknowledgeAll();
    }

    public int batchCount() {
        return batches.size();
    }

    public List<Integer> recordsPerBatch() {
        return batches.stream().map(batch -> recordsOf(List.of(batch)).size()).toList();
    }

    /** A log in which the first batches hold only the last record of each key, and no tombstones. */
    public FakeLog compacted(int batchCount) {
        List<Record> records = recordsOf(batches.subList(0, batchCount));
        Map<ByteBuffer, Integer> last = new HashMap<>();
        for (int i = 0; i < records.size(); i++) {
            last.put(records.get(i).key(), i);
        }
        var copy = new FakeLog();
        last.values().stream()
                .sorted()
                .map(records::get)
                .filter(Record::hasValue)
                .forEach(kept ->
                        copy.addAcknowledged(MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(kept))));
        batches.subList(batchCount, batches.size()).forEach(copy::addAcknowledged);
        return copy;
    }

    public int liveKeyCount() {
        return compacted(batchCount()).batchCount();
    }

    private static List<Record> recordsOf(List<MemoryRecords> batches) {
        var records = new ArrayList<Record>();
        batches.forEach(batch -> batch.records().forEach(records::add));
        return records;
    }

    private CompletableFuture<Void> whenAcknowledged(int batchCount) {
        if (batchCount <= acknowledged) {
            return CompletableFuture.completedFuture(null);
        }
        var done = new CompletableFuture<Void>();
        waiters.add(new Waiter(batchCount, done));
        return done;
    }
}
