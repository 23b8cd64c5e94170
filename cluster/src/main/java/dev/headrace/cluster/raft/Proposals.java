package dev.headrace.cluster.raft;

import dev.headrace.cluster.MetadataLog.Committed;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.jspecify.annotations.Nullable;

/**
 * The commands that this process has submitted and not yet seen applied. A reply is never sent anywhere: the submitter
 * applies the same entry as every other node, and recognizes it by the client id and call id that Ratis stores with it.
 * Any thread may call this.
 */
final class Proposals {
    static final int MAX_WAITING = 1024;

    /** Less than the 30 seconds after which Kafka's clients give up on a request. */
    static final long TIMEOUT_MS = 25_000;

    /** One submitted command. */
    record Proposal<R>(long callId, CompletableFuture<Committed<R>> reply) {
        /** The reply came from applying a copy of the command that was submitted, so it has that command's type. */
        @SuppressWarnings("unchecked")
        void complete(long index, Object value) {
            reply.complete(new Committed<>(index, (R) value));
        }
    }

    private final ClientId clientId = ClientId.randomId();
    private final Map<Long, Proposal<?>> waiting = new HashMap<>();
    private final CompletableFuture<String> whenFailed = new CompletableFuture<>();
    private long nextCallId;
    private @Nullable String failure;

    ClientId clientId() {
        return clientId;
    }

    /** Starts waiting for a reply, or throws a {@link Refusal}. */
    synchronized <R> Proposal<R> add() {
        if (failure != null) {
            throw new Refusal(Errors.KAFKA_STORAGE_ERROR, failure);
        }
        if (waiting.size() >= MAX_WAITING) {
            throw new Refusal(
                    Errors.REQUEST_TIMED_OUT, MAX_WAITING + " metadata changes are already waiting; try again");
        }
        var proposal = new Proposal<R>(nextCallId++, new CompletableFuture<>());
        waiting.put(proposal.callId(), proposal);
        return proposal;
    }

    /** The reply, within the time limit. */
    <R> CompletableFuture<Committed<R>> await(Proposal<R> proposal) {
        return proposal.reply().orTimeout(TIMEOUT_MS, TimeUnit.MILLISECONDS).exceptionallyCompose(cause -> {
            remove(proposal.callId());
            return CompletableFuture.failedFuture(
                    cause instanceof TimeoutException
                            ? new Refusal(
                                    Errors.REQUEST_TIMED_OUT,
                                    "The change was not committed within " + TIMEOUT_MS / 1000
                                            + " seconds, and may yet be; check before trying again")
                            : cause);
        });
    }

    /** Takes out the proposal that this entry came from, or returns null if nobody here is waiting for it. */
    @Nullable
    Proposal<?> claim(StateMachineLogEntryProto entry) {
        return entry.getClientId().equals(clientId.toByteString()) ? remove(entry.getCallId()) : null;
    }

    private synchronized @Nullable Proposal<?> remove(long callId) {
        return waiting.remove(callId);
    }

    /** Refuses those that are waiting and all later ones. The first reason given stays. */
    void failAll(String reason) {
        List<Proposal<?>> failed;
        synchronized (this) {
            if (failure == null) {
                failure = reason;
            }
            failed = new ArrayList<>(waiting.values());
        }
        whenFailed.complete(reason);
        failed.forEach(
                proposal -> proposal.reply().completeExceptionally(new Refusal(Errors.KAFKA_STORAGE_ERROR, reason)));
    }

    CompletableFuture<String> whenFailed() {
        return whenFailed;
    }

    synchronized @Nullable String failure() {
        return failure;
    }
}
