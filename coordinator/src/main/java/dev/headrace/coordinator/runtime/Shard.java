package dev.headrace.coordinator.runtime;

import dev.headrace.coordinator.runtime.CoordinatorRuntime.Definition;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One internal partition while this node leads it: loading, serving, or down after a failure. */
final class Shard<M extends StateMachine<R>, R> implements Tenure.Owner<R> {
    /** Requests are refused while this much awaits acknowledgement. */
    static final long MAX_UNACKNOWLEDGED_BYTES = 32 << 20;

    static final long FIRST_RETRY_MS = 100;
    private static final long LONGEST_RETRY_MS = 10_000;
    private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

    private sealed interface State {}

    private record Loading(CompletableFuture<?> replay) implements State {}

    private record Serving() implements State {}

    private record Down(Refusal reason, Scheduler.@Nullable Timer retry) implements State {}

    private final String name;
    private final CoordinatorLog log;
    private final Definition<M, R> definition;
    private final Scheduler scheduler;
    private final CoordinatorMemory memory;
    private final Consumer<Shard<M, R>> onWrite;

    private State state = new Down(new Refusal(Errors.COORDINATOR_LOAD_IN_PROGRESS, "Loading has not begun."), null);
    private Tenure<R> tenure;
    private M machine;
    private long retryMs = FIRST_RETRY_MS;

    Shard(
            int index,
            CoordinatorLog log,
            Definition<M, R> definition,
            Scheduler scheduler,
            CoordinatorMemory memory,
            Consumer<Shard<M, R>> onWrite) {
        this.name = definition.topic() + "-" + index;
        this.log = log;
        this.definition = definition;
        this.scheduler = scheduler;
        this.memory = memory;
        this.onWrite = onWrite;
        forgetState();
    }

    void load() {
        var replay = new Loader<>(log, definition.codec(), machine, tenure.footprint(), scheduler).load();
        state = new Loading(replay);
        var unused = replay.whenComplete((loaded, failure) -> {
            if (failure == null) {
                LOG.debug("Loaded {} records of {}", loaded.recordCount(), name);
                tenure.startAt(loaded.endOffset());
                state = new Serving();
                tenure.decide(machine::start);
            } else if (failure instanceof UnreadableRecordException) {
                refuseForGood(failure);
            } else if (!replay.isCancelled()) {
                failed("it could not be read", failure);
            }
        });
    }

    <T> void serve(CompletableFuture<T> answer, BiConsumer<M, Reply<T>> request) {
        if (state instanceof Down down) {
            answer.completeExceptionally(down.reason());
        } else if (state instanceof Loading) {
            answer.completeExceptionally(
                    new Refusal(Errors.COORDINATOR_LOAD_IN_PROGRESS, name + " is being loaded. Try again."));
        } else if (tenure.pipeline().unacknowledgedBytes() >= MAX_UNACKNOWLEDGED_BYTES) {
            answer.completeExceptionally(new Refusal(
                    Errors.COORDINATOR_NOT_AVAILABLE, "Too many writes to " + name + " are waiting. Try again."));
        } else {
            tenure.serve(answer, reply -> request.accept(machine, reply));
        }
    }

    void tell(Consumer<M> news) {
        if (state instanceof Serving) {
            tenure.decide(() -> news.accept(machine));
        }
    }

    void append() {
        tenure.pipeline().append();
    }

    void submit() {
        log.submit();
    }

    /** Answers everything that waits, and all later requests, with the reason. */
    void stop(Refusal reason) {
        State before = state;
        state = new Down(reason, null);
        if (before instanceof Loading loading) {
            loading.replay().cancel(false);
        } else if (before instanceof Down down && down.retry() != null) {
            down.retry().cancel();
        }
        tenure.end(reason);
        forgetState();
    }

    @Override
    public void apply(R record) {
        machine.apply(record);
    }

    @Override
    public void wrote() {
        onWrite.accept(this);
    }

    @Override
    public void failed(String what, Throwable cause) {
        if (tenure.pipeline().everAcknowledged()) {
            retryMs = FIRST_RETRY_MS;
        }
        if ((cause instanceof CompletionException ? cause.getCause() : cause) instanceof Refusal refusal) {
            // As while too few replicas are in sync. A stack trace would add nothing, and a hand-over is routine.
            LOG.atLevel(refusal.error() == Errors.NOT_LEADER_OR_FOLLOWER ? Level.DEBUG : Level.WARN)
                    .log("Loading {} again in {} ms, because {}: {}", name, retryMs, what, refusal.getMessage());
        } else {
            LOG.warn("Loading {} again in {} ms, because {}", name, retryMs, what, cause);
        }
        var reason = new Refusal(
                Errors.COORDINATOR_NOT_AVAILABLE, name + " will be loaded again, because " + what + ". Try again.");
        stop(reason);
        state = new Down(reason, scheduler.schedule(retryMs, this::load));
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    }

    private void refuseForGood(Throwable unreadable) {
        String message = name + " is not served, because " + unreadable.getMessage()
                + ". If a newer release wrote it, run that release. Nothing was changed.";
        LOG.error("{}", message);
        stop(new Refusal(Errors.COORDINATOR_NOT_AVAILABLE, message));
    }

    private void forgetState() {
        tenure = new Tenure<>(log, scheduler, definition.codec(), memory, this);
        machine = definition.machines().apply(tenure);
    }
}
