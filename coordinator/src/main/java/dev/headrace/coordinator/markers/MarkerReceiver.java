package dev.headrace.coordinator.markers;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the markers that reach a node, and drops those that a later delivery has overtaken. A marker that was given up
 * for lost and sent again could otherwise turn up in the producer's next transaction, and end it: before KIP-890,
 * nothing in a marker tells the two apart. Memory is enough for this, because a delivery is good for one leader epoch,
 * and none of those outlives the process. The scheduler's thread owns it; any thread may call.
 */
public final class MarkerReceiver {
    /** What is not written by then is answered as timed out, so that one slow partition holds up no others. */
    public static final long MAX_WAIT_MS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(MarkerReceiver.class);

    private record Stamp(int coordinatorEpoch, long number) {
        boolean isAfter(@Nullable Stamp other) {
            return other == null
                    || coordinatorEpoch > other.coordinatorEpoch
                    || (coordinatorEpoch == other.coordinatorEpoch && number > other.number);
        }
    }

    private final Scheduler scheduler;
    private final MarkerSink sink;
    private final Map<Integer, Stamp> latestByOrigin = new HashMap<>();

    public MarkerReceiver(Scheduler scheduler, MarkerSink sink) {
        this.scheduler = scheduler;
        this.sink = sink;
    }

    /** The future never fails. It has an error code for each item, in order. */
    public CompletableFuture<List<Errors>> receive(Delivery delivery) {
        var answer = new CompletableFuture<List<Errors>>();
        try {
            scheduler.execute(() -> write(delivery, answer));
        } catch (RejectedExecutionException stopped) {
            answer.complete(Collections.nCopies(delivery.items().size(), Errors.NOT_LEADER_OR_FOLLOWER));
        }
        return answer;
    }

    private void write(Delivery delivery, CompletableFuture<List<Errors>> answer) {
        var writes = new ArrayList<CompletableFuture<Errors>>();
        var seen = new HashMap<Integer, Stamp>();
        for (Delivery.Item item : delivery.items()) {
            var stamp = new Stamp(item.marker().coordinatorEpoch(), delivery.number());
            if (stamp.isAfter(latestByOrigin.get(item.origin()))) {
                seen.merge(item.origin(), stamp, (one, other) -> one.isAfter(other) ? one : other);
                writes.add(write(item));
            } else {
                writes.add(CompletableFuture.completedFuture(Errors.TRANSACTION_COORDINATOR_FENCED));
            }
        }
        latestByOrigin.putAll(seen);
        sink.submit();

        Runnable reply = () -> answer.complete(writes.stream()
                .map(write -> write.getNow(Errors.REQUEST_TIMED_OUT))
                .toList());
        Scheduler.Timer deadline = scheduler.schedule(MAX_WAIT_MS, reply);
        var unused = CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    deadline.cancel();
                    reply.run();
                });
    }

    private CompletableFuture<Errors> write(Delivery.Item item) {
        try {
            return sink.write(item.partition(), item.leaderEpoch(), item.marker())
                    .handle((written, failure) -> failure == null ? Errors.NONE : codeOf(item, failure));
        } catch (RuntimeException e) {
            return CompletableFuture.completedFuture(codeOf(item, e));
        }
    }

    private static Errors codeOf(Delivery.Item item, Throwable failure) {
        if ((failure instanceof CompletionException ? failure.getCause() : failure) instanceof Refusal refusal) {
            return refusal.error();
        }
        LOG.error("A marker could not be written to {}", item.partition(), failure);
        return Errors.UNKNOWN_SERVER_ERROR;
    }
}
