package dev.headrace.cluster.member;

import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.protocol.Scheduler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** This node's questions to the controller about moves, while they wait for answers. The control loop owns it. */
final class MoveQuestions {
    static final int MAX_WAITING = 64;
    static final long TIMEOUT_MS = 2000;

    private final Scheduler loop;
    private final Map<Long, CompletableFuture<@Nullable MoveReport>> waiting = new LinkedHashMap<>();
    private long nextCallId;

    MoveQuestions(Scheduler loop) {
        this.loop = loop;
    }

    /** The answer is null if there is no channel, too many are waiting, or none comes in time. */
    void ask(@Nullable Channel controller, CompletableFuture<@Nullable MoveReport> answer) {
        if (controller == null || waiting.size() >= MAX_WAITING) {
            answer.complete(null);
            return;
        }
        long callId = nextCallId++;
        waiting.put(callId, answer);
        loop.schedule(TIMEOUT_MS, () -> finish(callId, null));
        controller.send(new Message.AskMoves(callId));
    }

    void finish(long callId, @Nullable MoveReport report) {
        CompletableFuture<@Nullable MoveReport> answer = waiting.remove(callId);
        if (answer != null) {
            answer.complete(report);
        }
    }

    void giveUp() {
        List.copyOf(waiting.keySet()).forEach(callId -> finish(callId, null));
    }
}
