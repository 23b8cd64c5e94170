package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All of a node's logs and the journal that they share. Any thread may call it, and only {@link #close} blocks. */
public interface LogStore extends AutoCloseable {
    /** The logs that exist: those found by recovery and those opened since. */
    Set<PartitionId> logIds();

    /** Returns the log, with these settings from now on. A log that does not exist starts empty, at offset 0. */
    Log open(PartitionId id, LogSettings settings);

    /** Removes a log for good. Once the future completes, no crash brings it back. */
    CompletableFuture<Void> delete(PartitionId id);

    /**
     * Starts writing what has been appended. Appends only queue, so that all those of one request, or of one turn of
     * an event loop, share a write and a sync. Whoever appends calls this soon after.
     */
    void submit();

    /** Why the store has stopped writing for good, as after a failed sync, or null while it works. */
    @Nullable
    String failure();

    /** Completes with the {@link #failure}, also if no log is left to tell of it. */
    CompletableFuture<String> whenFailed();

    /** The disk's space when it was last measured. */
    DiskSpace space();

    /** Writes and syncs all that was appended, so that the next start has nothing to replay. */
    @Override
    void close();
}
