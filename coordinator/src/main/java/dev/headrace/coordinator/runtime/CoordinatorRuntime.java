package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/**
 * Runs a state machine for each partition of an internal topic that this node leads. The scheduler's thread owns all
 * state; any thread may call. A request's future completes once everything written up to its decision is
 * acknowledged, also if it only read, and fails only with a {@link Refusal}.
 */
public final class CoordinatorRuntime<M extends StateMachine<R>, R> {
    /** Further requests are refused while this many are queued or unanswered. */
    public static final int MAX_OPEN_REQUESTS = 100_000;

    /** A kind of coordinator: its topic, its format, and how to make an empty state machine. */
    public record Definition<M extends StateMachine<R>, R>(
            String topic, RecordCodec<R> codec, Function<Effects<R>, M> machines) {}

    private final Definition<M, R> definition;
    private final Scheduler scheduler;
    private final CoordinatorMemory memory;
    private final AtomicInteger openRequests = new AtomicInteger();
    private final Map<Integer, Shard<M, R>> shards = new TreeMap<>();
    private final Set<Shard<M, R>> written = new LinkedHashSet<>();
    private boolean closed;

    public CoordinatorRuntime(Definition<M, R> definition, Scheduler scheduler) {
        this.definition = definition;
        this.scheduler = scheduler;
        this.memory = new CoordinatorMemory(definition.topic());
    }

    public CoordinatorMemory memory() {
        return memory;
    }

    /** Begins a leader epoch, ending any earlier one, and loads the partition. */
    public void lead(int partition, CoordinatorLog log) {
        lead(partition, log, definition);
    }

    /** The same, for state machines that need to know their partition or epoch. */
    public void lead(int partition, CoordinatorLog log, Definition<M, R> particular) {
        scheduler.execute(() -> {
            endEpoch(partition);
            if (!closed) {
                var shard = new Shard<>(partition, log, particular, scheduler, memory, this::flushSoon);
                shards.put(partition, shard);
                shard.load();
            }
        });
    }

    /** Ends a leader epoch. Every request that waits gets NOT_COORDINATOR. */
    public void resign(int partition) {
        scheduler.execute(() -> endEpoch(partition));
    }

    /** Resigns from every partition, for good. */
    public CompletableFuture<Void> close() {
        return onThread(done -> {
            closed = true;
            List.copyOf(shards.keySet()).forEach(this::endEpoch);
            done.complete(null);
        });
    }

    /** Decides on a request whose reply is the function's result. */
    public <T> CompletableFuture<T> call(int partition, Function<M, T> request) {
        return callAndHold(partition, (machine, reply) -> reply.send(request.apply(machine)));
    }

    /** Decides on a request that the state machine may answer in a later decision. */
    public <T> CompletableFuture<T> callAndHold(int partition, BiConsumer<M, Reply<T>> request) {
        return admit(answer -> {
            Shard<M, R> shard = shards.get(partition);
            if (shard == null) {
                answer.completeExceptionally(notCoordinator(partition));
            } else {
                shard.serve(answer, request);
            }
        });
    }

    /** Asks every partition that this node leads. One refusal refuses the whole, so no result is ever partial. */
    public <T> CompletableFuture<List<T>> callAll(Function<M, T> request) {
        return admit(answer -> {
            var parts = new ArrayList<CompletableFuture<T>>();
            for (Shard<M, R> shard : shards.values()) {
                var part = new CompletableFuture<T>();
                parts.add(part);
                var unused = part.whenComplete((value, refusal) -> {
                    if (refusal != null) {
                        answer.completeExceptionally(refusal);
                    }
                });
                shard.serve(part, (machine, reply) -> reply.send(request.apply(machine)));
            }
            var unused = CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                    .thenRun(() -> answer.complete(
                            parts.stream().map(CompletableFuture::join).toList()));
        });
    }

    /** A decision in every partition that is being served, however busy. The others have yet to start. */
    public void tellAll(Consumer<M> news) {
        var unused = onThread(done -> shards.values().forEach(shard -> shard.tell(news)));
    }

    private <T> CompletableFuture<T> admit(Consumer<CompletableFuture<T>> task) {
        if (openRequests.incrementAndGet() > MAX_OPEN_REQUESTS) {
            openRequests.decrementAndGet();
            return CompletableFuture.failedFuture(new Refusal(
                    Errors.COORDINATOR_NOT_AVAILABLE,
                    "The coordinator has " + MAX_OPEN_REQUESTS + " requests waiting. Try again."));
        }
        CompletableFuture<T> answer = onThread(task);
        var unused = answer.whenComplete((value, refusal) -> openRequests.decrementAndGet());
        return answer;
    }

    private <T> CompletableFuture<T> onThread(Consumer<CompletableFuture<T>> task) {
        var result = new CompletableFuture<T>();
        try {
            scheduler.execute(() -> task.accept(result));
        } catch (RejectedExecutionException stopped) {
            result.completeExceptionally(new Refusal(Errors.NOT_COORDINATOR, "This node is stopping."));
        }
        return result;
    }

    private void endEpoch(int partition) {
        Shard<M, R> shard = shards.remove(partition);
        if (shard != null) {
            shard.stop(notCoordinator(partition));
        }
    }

    /** The flush queues behind the requests that have already arrived, so batches grow with the load, with no delay. */
    private void flushSoon(Shard<M, R> shard) {
        if (written.isEmpty()) {
            scheduler.execute(this::flush);
        }
        written.add(shard);
    }

    private void flush() {
        var due = List.copyOf(written);
        written.clear();
        // All appends come first, so that the partitions share one sync.
        due.forEach(Shard::append);
        due.forEach(Shard::submit);
    }

    private Refusal notCoordinator(int partition) {
        return new Refusal(
                Errors.NOT_COORDINATOR,
                "This node does not lead " + definition.topic() + "-" + partition + ". Find the coordinator again.");
    }
}
