package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and verifies what a reader that is behind will ask for next, while it is still busy with its last reply. Any
 * thread may call it.
 */
final class ReadAhead {
    /** Beyond this many, nothing more is read ahead. Each keeps a file open and no memory. */
    static final int MAX_SLICES = 256;

    /** After this a slice may have left the page cache, and its reader is evidently in no hurry. */
    static final long KEEP_MS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(ReadAhead.class);

    /** A read that a reader has made, or is expected to. */
    record Wanted(ReadableReplica replica, long offset, int maxBytes, boolean readCommitted) {
        private LogSlice read() throws IOException {
            long limitOffset = readCommitted ? replica.lastStableOffset() : replica.highWatermark();
            return replica.read(new ReadRange(offset, limitOffset, maxBytes, false, readCommitted));
        }
    }

    private static final class Slot {
        private @Nullable LogSlice slice;
    }

    private final Executor disk;
    private final Map<Wanted, Slot> slots = new HashMap<>();

    ReadAhead(Executor disk) {
        this.disk = disk;
    }

    void expect(Wanted next, Scheduler loop) {
        var slot = new Slot();
        synchronized (this) {
            if (slots.size() >= MAX_SLICES || slots.putIfAbsent(next, slot) != null) {
                return;
            }
        }
        loop.schedule(KEEP_MS, () -> drop(next, slot));
        disk.execute(() -> read(next, slot));
    }

    /** Returns null if the slice is not ready, and then gives up on it. The caller closes the slice. */
    synchronized @Nullable LogSlice take(Wanted wanted) {
        Slot slot = slots.isEmpty() ? null : slots.remove(wanted);
        return slot == null ? null : slot.slice;
    }

    private synchronized boolean isExpected(Wanted wanted, Slot slot) {
        return slot.equals(slots.get(wanted));
    }

    private void read(Wanted wanted, Slot slot) {
        try {
            if (isExpected(wanted, slot)) {
                keep(wanted, slot, wanted.read());
            }
        } catch (IOException | OffsetOutOfRangeException | Refusal e) {
            LOG.debug("Could not read ahead; the reader's own fetch will find out why", e);
        }
    }

    private synchronized void keep(Wanted wanted, Slot slot, LogSlice slice) {
        if (slice.sizeBytes() > 0 && isExpected(wanted, slot)) {
            slot.slice = slice;
        } else {
            slice.close();
        }
    }

    private synchronized void drop(Wanted wanted, Slot slot) {
        if (slots.remove(wanted, slot) && slot.slice != null) {
            slot.slice.close();
        }
    }
}
