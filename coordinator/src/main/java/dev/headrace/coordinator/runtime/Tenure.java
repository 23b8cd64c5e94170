package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * The life of one state machine, from its loading until its partition is lost or a write fails. Its writes, alarms and
 * unanswered requests all end with it.
 */
final class Tenure<R> implements Effects<R> {
    /** What a tenure tells its owner. */
    interface Owner<R> {
        void apply(R record);

        /** There are records to append and submit at the end of this turn. */
        void wrote();

        /** The state in memory may differ from the log. */
        void failed(String what, Throwable cause);
    }

    private final Scheduler scheduler;
    private final RecordCodec<R> codec;
    private final Owner<R> owner;
    private final WritePipeline pipeline;
    private final Footprint<R> footprint;
    private final Set<Alarm> armed = new LinkedHashSet<>();
    private final Set<Request<?>> unanswered = new LinkedHashSet<>();
    private final List<Runnable> decidedReplies = new ArrayList<>();
    private long decisionBytes;
    private long nextOffset;
    private boolean ended;

    Tenure(CoordinatorLog log, Scheduler scheduler, RecordCodec<R> codec, CoordinatorMemory memory, Owner<R> owner) {
        this.scheduler = scheduler;
        this.codec = codec;
        this.owner = owner;
        this.footprint = new Footprint<>(memory, codec);
        this.pipeline = new WritePipeline(log, scheduler, cause -> owner.failed("a write failed", cause));
    }

    /** Nobody else writes to the partition, so from its end onwards the offsets can be counted here. */
    void startAt(long endOffset) {
        nextOffset = endOffset;
    }

    WritePipeline pipeline() {
        return pipeline;
    }

    /** Decides on a request. A refusal is also a reply, and waits like one, as it may rest on unacknowledged state. */
    <T> void serve(CompletableFuture<T> answer, Consumer<Reply<T>> request) {
        var owed = new Request<>(answer);
        unanswered.add(owed);
        decide(() -> {
            try {
                request.accept(owed);
            } catch (Refusal refusal) {
                owed.refuse(refusal);
            }
        });
    }

    void decide(Runnable decision) {
        decisionBytes = 0;
        try {
            decision.run();
        } catch (RuntimeException bug) {
            owner.failed("a decision failed half way", bug);
            return;
        }
        // Only now, because a reply sent early in a decision also depends on the records written after it.
        decidedReplies.forEach(pipeline::afterAcknowledged);
        decidedReplies.clear();
        pipeline.appendIfFull();
    }

    void end(Refusal reason) {
        ended = true;
        pipeline.close();
        footprint.release();
        List.copyOf(armed).forEach(Alarm::cancel);
        decidedReplies.clear();
        unanswered.forEach(owed -> owed.answer.completeExceptionally(reason));
        unanswered.clear();
    }

    @Override
    public void write(R record) {
        if (!tryWrite(List.of(record))) {
            throw new IllegalStateException("A decision wrote more than " + MAX_DECISION_BYTES + " bytes");
        }
    }

    @Override
    public boolean tryWrite(List<R> records) {
        long nowMs = wallClockMs();
        long sizeBytes = decisionBytes;
        var encoded = new ArrayList<SimpleRecord>(records.size());
        for (R record : records) {
            SimpleRecord stored = codec.encode(record, nowMs);
            sizeBytes += WritePipeline.sizeBytes(stored);
            if (sizeBytes > MAX_DECISION_BYTES) {
                return false;
            }
            encoded.add(stored);
        }
        if (!records.isEmpty()) {
            decisionBytes = sizeBytes;
            encoded.forEach(stored -> footprint.count(Objects.requireNonNull(stored.key()), stored.value()));
            encoded.forEach(pipeline::add);
            nextOffset += encoded.size();
            records.forEach(owner::apply);
            owner.wrote();
        }
        return true;
    }

    @Override
    public void writeInPieces(List<R> records) {
        if (tryWrite(records)) {
            return;
        }
        for (R record : records) {
            pipeline.appendIfFull();
            decisionBytes = 0;
            write(record);
        }
    }

    @Override
    public long nextOffset() {
        return nextOffset;
    }

    @Override
    public void confirmEpoch(R filler) {
        if (!pipeline.hasOpenBatch()) {
            write(filler);
        }
    }

    @Override
    public void onceAcknowledged(Runnable action) {
        decidedReplies.add(action);
    }

    @Override
    public Alarm alarm(Runnable action) {
        return new Alarm(scheduler, armed, () -> decide(action));
    }

    @Override
    public void post(Runnable action) {
        try {
            scheduler.execute(() -> {
                if (!ended) {
                    decide(action);
                }
            });
        } catch (RejectedExecutionException stopped) {
            // The thread stops only after every tenure has ended.
        }
    }

    @Override
    public Footprint<R> footprint() {
        return footprint;
    }

    @Override
    public long wallClockMs() {
        return scheduler.wallClockMs();
    }

    @Override
    public long monotonicMs() {
        return scheduler.monotonicMs();
    }

    private final class Request<T> implements Reply<T> {
        private final CompletableFuture<T> answer;

        Request(CompletableFuture<T> answer) {
            this.answer = answer;
        }

        @Override
        public void send(T value) {
            decidedReplies.add(() -> {
                unanswered.remove(this);
                answer.complete(value);
            });
        }

        void refuse(Refusal refusal) {
            decidedReplies.add(() -> {
                unanswered.remove(this);
                answer.completeExceptionally(refusal);
            });
        }
    }
}
