package dev.headrace.replication.simulation;

import dev.headrace.coordinator.runtime.CoordinatorLog;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import dev.headrace.replication.Replicas;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.TestLogs;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/** A partition's leader as a coordinator sees it. What the coordinator appends also goes into the ledger. */
record LedgerLog(Ledger ledger, PartitionLeader leader, Replicas replicas, Executor disk, Buffers buffers)
        implements CoordinatorLog {
    /** Small, so that compaction and faults can come between the reads of one load. */
    private static final int CHUNK_BYTES = 4_000;

    static CompletableFuture<Void> committed(PartitionLeader leader, long endOffset) {
        var done = new CompletableFuture<Void>();
        leader.whenCommitted(endOffset, refusal -> {
            if (refusal == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(refusal);
            }
        });
        return done;
    }

    @Override
    public CompletableFuture<Extent> awaitAcknowledged() {
        leader.checkServing();
        long endOffset = leader.endOffset();
        return committed(leader, endOffset).thenApply(done -> new Extent(leader.startOffset(), endOffset));
    }

    @Override
    public CompletableFuture<Chunk> read(long offset, long limitOffset) {
        var chunk = new CompletableFuture<Chunk>();
        disk.execute(() -> {
            try (LogSlice slice = leader.read(offset, CHUNK_BYTES, true)) {
                leader.checkServing();
                chunk.complete(
                        slice.sizeBytes() == 0
                                ? new Chunk(MemoryRecords.EMPTY, limitOffset)
                                : new Chunk(TestLogs.copy(slice), slice.endOffset()));
            } catch (IOException | RuntimeException e) {
                chunk.completeExceptionally(e);
            }
        });
        return chunk;
    }

    @Override
    public CompletableFuture<?> append(MemoryRecords batch) {
        Sent sent = Sent.of(batch);
        Placement placement = leader.append(buffers.wrap(Utils.toArray(batch.buffer())));
        ledger.appended(leader, sent, placement);
        return committed(leader, placement.endOffset());
    }

    @Override
    public void submit() {
        replicas.submit();
    }
}
