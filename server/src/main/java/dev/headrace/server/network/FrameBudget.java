package dev.headrace.server.network;

/**
 * The node's memory for requests. Frames queue by size, so that heartbeats never wait behind records, nor ordinary
 * batches behind a huge one that arrives slowly.
 */
final class FrameBudget {
    private static final int SMALL_FRAME_BYTES = 2 * 1024;
    private static final int ORDINARY_FRAME_BYTES = 4 * 1024 * 1024;

    private final int maxFrameBytes;
    private final ByteBudget small;
    private final ByteBudget ordinary;
    private final ByteBudget huge;

    FrameBudget(NetworkLimits limits) {
        maxFrameBytes = limits.maxFrameBytes();
        small = new ByteBudget(limits.inFlightBytes() / 8);
        ordinary = new ByteBudget(limits.inFlightBytes());
        huge = new ByteBudget(limits.inFlightBytes() / 2);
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
}
