package dev.headrace.cluster;

import java.util.concurrent.CompletableFuture;

/** A node's view of the metadata, and its way to change it. Any thread may call it. */
public interface Cluster {
    /** The id of this node. */
    int localNodeId();

    /** The latest image. Listeners may still be running for it. */
    ClusterImage image();

    /**
     * Calls the listener at once, on this thread, with {@link ClusterImage#EMPTY} and the current image, and then for
     * each change, so that it misses none and sees none twice.
     */
    Subscription subscribe(Listener listener);

    /**
     * Commits a command and applies it, without blocking. When the future completes, the change is on disk and every
     * listener has seen it. It may complete on the thread that applies commands, so what follows must not block.
     *
     * <p>The wait is bounded. The future fails with a {@link dev.headrace.protocol.Refusal} if the command is too
     * large, too many are waiting, or the outcome is not known in time, in which case it may yet take effect.
     */
    <R> CompletableFuture<R> submit(Command<R> command);

    /** Told of changes one at a time, in order. It holds up every later change, so it must not wait for one. */
    interface Listener {
        void changed(ClusterImage before, ClusterImage after);
    }

    /** Closing it ends the calls to a listener. */
    interface Subscription extends AutoCloseable {
        @Override
        void close();
    }
}
