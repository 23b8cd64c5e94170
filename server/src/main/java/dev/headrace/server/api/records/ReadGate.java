package dev.headrace.server.api.records;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says how much of a partition a reader may have now, and when to look again. Any thread may call it. */
public interface ReadGate {
    /** One partition's share of a reply, which may be no bytes. */
    record Sent(Reading reading, Allowance allowance, int sizeBytes) {}

    /**
     * Asked at every attempt to read, of which a fetch may make many and send only the last. It spends nothing.
     *
     * @param mayBlock false on an event loop
     * @return null to be asked again on a thread that may block
     */
    @Nullable
    Allowance allowance(Reading reading, boolean mayBlock) throws IOException;

    /**
     * Called on the reader's event loop as a reply goes out, with the partitions whose allowance was not {@linkplain
     * Allowance#FREE free}, if there are any.
     */
    default void sent(List<Sent> partitions) {}

    /** Changes after any allowance may have, other than by time passing or records being sent. */
    long version();

    /** Runs the watcher at the next change, on any thread. Returns false if there has been one since that version. */
    boolean watch(long seenVersion, Runnable watcher);

    void unwatch(Runnable watcher);
}
