package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The commands that this node has submitted and not yet seen applied. Each is sent again, to whoever is the controller
 * by then, until it is answered or its time is up; commands are safe to repeat. The control loop owns it.
 */
final class Submissions {
    static final int MAX_WAITING = 1024;

    /** Less than the 30 seconds after which Kafka's clients give up on a request. */
    static final long TIMEOUT_MS = 25_000;

    private static final class Call<R> {
        final Command<R> command;
        final CompletableFuture<R> result;
        final long deadlineMs;
        int timesSent;
        boolean inFlight;

        /** Set once the command is known to be in the log. */
        @Nullable
        CompletableFuture<Void> applied;

        Call(Command<R> command, CompletableFuture<R> result, long deadlineMs) {
            this.command = command;
            this.result = result;
            this.deadlineMs = deadlineMs;
        }

        /** The reply came from applying a copy of the command, so it has that command's type. */
        @SuppressWarnings("unchecked")
        void complete(Object reply, ClusterImage image) {
            result.complete(timesSent > 1 ? command.replyToRepeat((R) reply, image) : (R) reply);
        }

        void fail(Refusal refusal) {
            if (applied != null) {
                applied.cancel(false);
            }
            result.completeExceptionally(refusal);
        }
    }

    private final MetadataLog log;
    private final Scheduler loop;
    private final Map<Long, Call<?>> calls = new LinkedHashMap<>();
    private long nextCallId;
    private @Nullable Channel controller;

    Submissions(MetadataLog log, Scheduler loop) {
        this.log = log;
        this.loop = loop;
    }

    <R> void add(Command<R> command, CompletableFuture<R> result) {
        if (calls.size() >= MAX_WAITING) {
            result.completeExceptionally(new Refusal(
                    Errors.REQUEST_TIMED_OUT, MAX_WAITING + " metadata changes are already waiting; try again"));
            return;
        }
        long callId = nextCallId++;
        var call = new Call<>(command, result, loop.monotonicMs() + TIMEOUT_MS);
        calls.put(callId, call);
        send(callId, call);
    }

    /** What was sent on an earlier channel will not be answered. */
    void sendThrough(@Nullable Channel channel) {
        controller = channel;
        calls.values().forEach(call -> call.inFlight = false);
        calls.forEach(this::send);
    }

    void accepted(Message.Accepted accepted) {
        Call<?> call = calls.get(accepted.callId());
        if (call == null || call.applied != null) {
            return;
        }
        call.applied = log.whenApplied(accepted.index());
        var unused = call.applied.thenRunAsync(
                () -> {
                    calls.remove(accepted.callId());
                    call.complete(accepted.reply(), log.image());
                },
                loop);
    }

    void refused(Message.Refused refused) {
        Call<?> call = calls.get(refused.callId());
        if (call == null) {
            return;
        }
        call.inFlight = false;
        if (refused.error() != Errors.NOT_CONTROLLER && refused.error() != Errors.REQUEST_TIMED_OUT) {
            calls.remove(refused.callId());
            call.fail(new Refusal(refused.error(), refused.reason()));
        }
    }

    void tick() {
        long nowMs = loop.monotonicMs();
        for (Iterator<Call<?>> oldestFirst = calls.values().iterator(); oldestFirst.hasNext(); ) {
            Call<?> call = oldestFirst.next();
            if (call.deadlineMs > nowMs) {
                break;
            }
            oldestFirst.remove();
            call.fail(
                    new Refusal(
                            Errors.REQUEST_TIMED_OUT,
                            "The change was not confirmed within " + TIMEOUT_MS / 1000
                                    + " seconds, and may yet be made. Check that a majority of the nodes is running and can reach this one"));
        }
        calls.forEach(this::send);
    }

    void failAll(Refusal refusal) {
        calls.values().forEach(call -> call.fail(refusal));
        calls.clear();
    }

    private void send(long callId, Call<?> call) {
        if (controller != null && !call.inFlight && call.applied == null) {
            call.inFlight = true;
            call.timesSent++;
            controller.send(new Message.Submit(callId, call.command));
        }
    }
}
