package dev.headrace.coordinator.runtime;

import dev.headrace.coordinator.runtime.CoordinatorLog.Chunk;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Replays a log a chunk at a time, so that other partitions are served in between. */
final class Loader<R> {
    /** A replay that has reached the log's end. */
    record Loaded(long recordCount, long endOffset) {}

    private final CoordinatorLog log;
    private final RecordCodec<R> codec;
    private final StateMachine<R> machine;
    private final Footprint<R> footprint;
    private final Executor thread;
    private final CompletableFuture<Loaded> loaded = new CompletableFuture<>();
    private long recordCount;

    Loader(CoordinatorLog log, RecordCodec<R> codec, StateMachine<R> machine, Footprint<R> footprint, Executor thread) {
        this.log = log;
        this.codec = codec;
        this.machine = machine;
        this.footprint = footprint;
        this.thread = thread;
    }

    /** Completes on the coordinator's thread. Cancelling it stops the replay. */
    CompletableFuture<Loaded> load() {
        try {
            then(log.awaitAcknowledged(), extent -> readFrom(extent.startOffset(), extent.endOffset()));
        } catch (RuntimeException e) {
            loaded.completeExceptionally(e);
        }
        return loaded;
    }

    private void readFrom(long offset, long endOffset) {
        if (offset >= endOffset) {
            loaded.complete(new Loaded(recordCount, endOffset));
            return;
        }
        then(log.read(offset, endOffset), chunk -> {
            replay(chunk);
            readFrom(chunk.nextOffset(), endOffset);
        });
    }

    private void replay(Chunk chunk) {
        for (RecordBatch batch : chunk.batches().batches()) {
            if (batch.isTransactional() || batch.isControlBatch()) {
                throw new UnreadableRecordException(
                        "the batch at offset " + batch.baseOffset() + " belongs to a transaction");
            }
            for (Record record : batch) {
                machine.apply(decode(record));
                footprint.count(record.key(), record.value());
                recordCount++;
            }
        }
    }

    private R decode(Record record) {
        try {
            if (!record.hasKey()) {
                throw new UnreadableRecordException("has no key");
            }
            return codec.decode(record.key(), record.value());
        } catch (UnreadableRecordException e) {
            throw new UnreadableRecordException("the record at offset " + record.offset() + " " + e.getMessage(), e);
        }
    }

    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
        var unused = step.whenCompleteAsync(
                (value, failure) -> {
                    if (failure != null) {
                        loaded.completeExceptionally(failure);
                    } else if (!loaded.isDone()) {
                        try {
                            next.accept(value);
                        } catch (RuntimeException e) {
                            loaded.completeExceptionally(e);
                        }
                    }
                },
                thread);
    }
}
