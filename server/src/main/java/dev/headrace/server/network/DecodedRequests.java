package dev.headrace.server.network;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the heap of large requests that have been decoded and await their answers. They cannot be left to wait for
 * room, since some are answered only once others have been: a JoinGroup, for one. Any thread may use it.
 */
final class DecodedRequests {
    /** The limit on connections bounds those that take no more. */
    static final int MAX_UNCOUNTED_BYTES = 16 * 1024;

    private final long capacityBytes;
    private final AtomicLong heldBytes = new AtomicLong();

    DecodedRequests(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Returns whether there is room, as there always is for one. If so, {@link #leave} must follow. */
    boolean enter(long heapBytes) {
        if (heapBytes <= MAX_UNCOUNTED_BYTES) {
            return true;
        }
        long beforeBytes = heldBytes.getAndAdd(heapBytes);
        if (beforeBytes == 0 || beforeBytes + heapBytes <= capacityBytes) {
            return true;
        }
        leave(heapBytes);
        return false;
    }

    void leave(long heapBytes) {
        if (heapBytes > MAX_UNCOUNTED_BYTES) {
            heldBytes.addAndGet(-heapBytes);
        }
    }
}
