package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Call;

/** Says which readers are to get no records of a partition for now. Any thread may call it. */
public interface ReadGate {
    boolean withholds(PartitionId partition, String topic, Call reader);

    /** Changes after any answer of {@link #withholds} may have. */
    long version();

    /** Runs the watcher at the next change, on any thread. Returns false if there has been one since that version. */
    boolean watch(long seenVersion, Runnable watcher);

    void unwatch(Runnable watcher);
}
