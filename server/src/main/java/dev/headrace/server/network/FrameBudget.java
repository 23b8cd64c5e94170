package dev.headrace.server.network;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The node's memory for requests. Frames queue by size, so that heartbeats never wait behind records, nor ordinary
 * batches behind a huge one that arrives slowly. Any thread may use it.
 */
final class FrameBudget {
    private static final int SMALL_FRAME_BYTES = 2 * 1024;
    private static final int MODEST_FRAME_BYTES = 128 * 1024;
    static final int ORDINARY_FRAME_BYTES = 4 * 1024 * 1024;

    /** Enough for a request with one batch of the default size. */
    static final int FIRST_READ_BYTES = 32 * 1024;

    static final int SCARCE_FIRST_READ_BYTES = 1024;

    /** Addresses share this many gates, so that none has to be forgotten. Neighbours in a subnet never share. */
    private static final int GATES = 4093;

    private final int maxFrameBytes;
    private final long inFlightBytes;
    private final ByteBudget small;
    private final ByteBudget ordinary;
    private final ByteBudget huge;
    private final Map<Integer, Gate> gates = new ConcurrentHashMap<>();
    private final AtomicLong readAheadBytes = new AtomicLong();

    FrameBudget(NetworkLimits limits) {
        maxFrameBytes = limits.maxFrameBytes();
        inFlightBytes = limits.inFlightBytes();
        small = new ByteBudget(inFlightBytes / 8);
        ordinary = new ByteBudget(inFlightBytes);
        huge = new ByteBudget(inFlightBytes / 2);
    }

    int maxFrameBytes() {
        return maxFrameBytes;
    }

    ByteBudget.Loan borrow(int frameBytes, Runnable onGranted) {
        ByteBudget budget =
                frameBytes <= SMALL_FRAME_BYTES ? small : frameBytes <= ORDINARY_FRAME_BYTES ? ordinary : huge;
        return budget.borrow(frameBytes, onGranted);
    }

    long lentBytes() {
        return small.lentBytes() + ordinary.lentBytes() + huge.lentBytes();
    }

    /** Counts buffers that were read before their connection had to pause. */
    void addReadAhead(long bytes) {
        readAheadBytes.addAndGet(bytes);
    }

    /** How much to read before a frame's size is known, and so before anything is borrowed for it. */
    int firstReadBytes() {
        return isReadAheadScarce() ? SCARCE_FIRST_READ_BYTES : FIRST_READ_BYTES;
    }

    boolean isReadAheadScarce() {
        return readAheadBytes.get() >= inFlightBytes / 4;
    }

    Gate gateOf(@Nullable SocketAddress client) {
        int hash =
                client instanceof InetSocketAddress socket ? socket.getAddress().hashCode() : 0;
        return gates.computeIfAbsent(Math.floorMod(hash, GATES), index -> new Gate(inFlightBytes));
    }

    /**
     * What one address may have in frames that it has not finished sending. Such a frame passes here before it borrows.
     * However many an address leaves half sent, they then take only a part of the memory, and queue only ahead of its
     * own unfinished frames of a like size.
     */
    static final class Gate {
        private final ByteBudget small;
        private final ByteBudget modest;
        private final ByteBudget ordinary;
        private final ByteBudget huge;

        private Gate(long inFlightBytes) {
            small = new ByteBudget(inFlightBytes / 16);
            modest = new ByteBudget(inFlightBytes / 8);
            ordinary = new ByteBudget(inFlightBytes / 2);
            huge = new ByteBudget(inFlightBytes / 4);
        }

        ByteBudget.Loan enter(int frameBytes, Runnable onGranted) {
            return shareFor(frameBytes).borrow(frameBytes, onGranted);
        }

        private ByteBudget shareFor(int frameBytes) {
            if (frameBytes <= MODEST_FRAME_BYTES) {
                return frameBytes <= SMALL_FRAME_BYTES ? small : modest;
            }
            return frameBytes <= ORDINARY_FRAME_BYTES ? ordinary : huge;
        }
    }
}
