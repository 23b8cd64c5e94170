package dev.headrace.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Bounds how much work of one kind is under way, and with that its thread's queue. Any thread may call it. */
public final class WorkLimit {
    private final Semaphore room;
    private final String refusal;

    /** @param kind in the plural, such as "searches" */
    public WorkLimit(int maxUnderWay, String kind) {
        room = new Semaphore(maxUnderWay);
        refusal = "This node is working on " + maxUnderWay + " " + kind + ". Ask again later.";
    }

    /** Starts the work at once, or fails with a 429. */
    public <T> CompletableFuture<T> admit(Supplier<CompletableFuture<T>> work) {
        if (!room.tryAcquire()) {
            return CompletableFuture.failedFuture(
                    new Problem(HttpResponseStatus.TOO_MANY_REQUESTS, "TOO_MANY_REQUESTS", refusal));
        }
        return CompletableFuture.completedFuture(work)
                .thenCompose(Supplier::get)
                .whenComplete((result, failure) -> room.release());
    }
}
