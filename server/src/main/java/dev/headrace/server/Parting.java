package dev.headrace.server;

import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.forming.Removal;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a running node does when its cluster no longer has it. One that was removed sheds its parts and its data, and
 * stays up so that a supervisor leaves it be. Any other closes, and keeps its files. Any thread may call it.
 */
final class Parting {
    private static final Logger LOG = LoggerFactory.getLogger(Parting.class);

    private final Teardown whole;
    private final Teardown membership;
    private final NodeHealth health;
    private final CompletableFuture<String> dismissed = new CompletableFuture<>();
    private volatile boolean begun;

    /** The membership is the part of the whole that works with the cluster. */
    Parting(Teardown whole, Teardown membership, NodeHealth health) {
        this.whole = whole;
        this.membership = membership;
        this.health = health;
    }

    /** Whether the node has no place in its cluster any more, and so nothing to hand over. */
    boolean hasBegun() {
        return begun;
    }

    /** Returns what completes, with the reason, once the node has closed itself. */
    CompletableFuture<String> watch(Admission admission, DataDirectory directory) {
        var unusedClosing = admission.refusal().thenAcceptAsync(this::close, this::begin);
        var unusedVacating = admission
                .removal()
                .thenAcceptAsync(removal -> whole.unlessDone(() -> vacate(directory, removal)), this::begin);
        return dismissed;
    }

    /** The news comes on a thread that stopping waits for. */
    private void begin(Runnable task) {
        begun = true;
        new Thread(task, "headrace-parting").start();
    }

    private void close(String why) {
        whole.run();
        dismissed.complete(why);
    }

    private void vacate(DataDirectory directory, Removal removal) {
        health.removed();
        membership.run();
        try {
            directory.vacate(removal);
            LOG.info("This node has been removed from its cluster and is empty. It serves no clients and can be"
                    + " stopped; started again, it joins as a new node");
        } catch (IOException e) {
            LOG.warn("This node has been removed from its cluster, but its data directory could not be emptied", e);
        }
    }
}
