package dev.headrace.cluster.controller;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.command.AllocateProducerIds;
import java.util.concurrent.CompletableFuture;

/**
 * Hands out producer ids that no node has handed out before. It reserves them in blocks; what is left of a block when
 * the node stops is never used. Any thread may call it.
 */
public final class ProducerIds {
    private static final int BLOCK_SIZE = 1000;

    private final Cluster cluster;

    /** The first id of the current block, once that is reserved. */
    private CompletableFuture<Long> block = new CompletableFuture<>();

    private int promisedFromBlock = BLOCK_SIZE;

    public ProducerIds(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Fails with a {@link dev.headrace.protocol.Refusal} if no block could be reserved; the next call tries again. */
    public synchronized CompletableFuture<Long> next() {
        if (promisedFromBlock == BLOCK_SIZE || block.isCompletedExceptionally()) {
            block = cluster.submit(new AllocateProducerIds(BLOCK_SIZE));
            promisedFromBlock = 0;
        }
        int place = promisedFromBlock++;
        return block.thenApply(first -> first + place);
    }
}
