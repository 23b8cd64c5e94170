package dev.headrace.cluster.balance;

import java.util.concurrent.CompletableFuture;

/** Tells any node how the moves of replicas are going. Any thread may call it. */
public interface Moves {
    /**
     * Asks the controller. It completes within seconds and never fails: without an answer, the report has only what this
     * node's image shows, and is not {@link MoveReport#measured}.
     */
    CompletableFuture<MoveReport> moveReport();
}
