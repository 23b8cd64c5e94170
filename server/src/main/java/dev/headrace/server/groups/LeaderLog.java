package dev.headrace.server.groups;

import dev.headrace.coordinator.runtime.CoordinatorLog;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Replicas;
import dev.headrace.storage.LogSlice;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** A partition's leader as a coordinator sees it. */
final class LeaderLog implements CoordinatorLog {
    private static final int CHUNK_BYTES = 1 << 20;

    private final PartitionLeader leader;
    private final Replicas replicas;
    private final Executor readers;

    LeaderLog(PartitionLeader leader, Replicas replicas, Executor readers) {
        this.leader = leader;
        this.replicas = replicas;
        this.readers = readers;
    }

    @Override
    public CompletableFuture<Extent> awaitAcknowledged() {
        // A damaged log may end early, and would then look complete.
        leader.checkServing();
        long endOffset = leader.endOffset();
        return committed(endOffset).thenApply(done -> new Extent(leader.startOffset(), endOffset));
    }

    @Override
    public CompletableFuture<Chunk> read(long offset, long limitOffset) {
        var chunk = new CompletableFuture<Chunk>();
        readers.execute(() -> {
            try {
                chunk.complete(readNow(offset, limitOffset));
            } catch (IOException | RuntimeException e) {
                chunk.completeExceptionally(e);
            }
        });
        return chunk;
    }

    /** Nothing is appended during a load, so the high watermark, where a read stops, is the limit. */
    private Chunk readNow(long offset, long limitOffset) throws IOException {
        try (LogSlice slice = leader.read(offset, CHUNK_BYTES, true)) {
            leader.checkServing();
            if (slice.sizeBytes() == 0) {
                return new Chunk(MemoryRecords.EMPTY, limitOffset);
            }
            ByteBuffer batches = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(batches);
            return new Chunk(MemoryRecords.readableRecords(batches.flip()), slice.endOffset());
        }
    }

    @Override
    public CompletableFuture<?> append(MemoryRecords batch) {
        return committed(leader.append(Unpooled.wrappedBuffer(batch.buffer())).endOffset());
    }

    @Override
    public void submit() {
        replicas.submit();
    }

    private CompletableFuture<Void> committed(long endOffset) {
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
}
