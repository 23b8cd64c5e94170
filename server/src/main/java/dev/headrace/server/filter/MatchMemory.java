package dev.headrace.server.filter;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The matches that a node's fetches hold. Unlike stored batches, they are in memory until the socket has taken them. When
 * that is scarce, replies shrink rather than wait, so readers that have stalled cannot stop the others. Any thread may
 * use it.
 */
public final class MatchMemory {
    static final long NODE_BYTES = 32L << 20;
    private static final int FETCH_BYTES = 1 << 20;

    /** A socket takes this much at once. */
    private static final int SCARCE_FETCH_BYTES = 32 * 1024;

    private final AtomicLong totalBytes = new AtomicLong();

    long totalBytes() {
        return totalBytes.get();
    }

    /** What all the views of one fetch hold. One thread has it at a time. */
    public final class Holding {
        private int sizeBytes;
        private boolean full;

        /** Whether matches should go out at once, and not wait for more. */
        public boolean isScarce() {
            return totalBytes.get() >= NODE_BYTES;
        }

        /** How much a partition may have that now has so much of it. */
        public int roomFor(int ownBytes) {
            int limitBytes = full ? 0 : isScarce() ? SCARCE_FETCH_BYTES : FETCH_BYTES;
            return ownBytes + Math.max(0, limitBytes - sizeBytes);
        }

        /** A batch did not fit. Other partitions would only be read to find that theirs do not either. */
        public void markFull() {
            full = true;
        }

        public void add(int bytes) {
            sizeBytes += bytes;
            totalBytes.addAndGet(bytes);
        }

        public void release() {
            add(-sizeBytes);
        }
    }
}
