package dev.headrace.cluster;

/**
 * What has been decided about a node. Unlike its {@link Liveness}, it outlasts the node's restarts.
 *
 * @param leaving an operator has asked to remove it; its replicas are copied away first
 * @param healing it is dead, and its replicas are to be rebuilt elsewhere; this ends if it returns
 * @param successor the node that has taken its address and gets its replicas, or {@link #NO_SUCCESSOR}
 * @param lastSeenAtMs while it is dead, when the controller last heard it, by that controller's clock
 * @param nearlyFull by its last report, its disk has too little space to take records
 */
public record Standing(
        Drain drain, boolean leaving, boolean healing, int successor, long lastSeenAtMs, boolean nearlyFull) {
    public static final int NO_SUCCESSOR = -1;

    public static final Standing ORDINARY = new Standing(Drain.NONE, false, false, NO_SUCCESSOR, 0, false);

    /** Who, if anyone, has asked that the node lead nothing and get no new replicas. */
    public enum Drain {
        NONE,
        OPERATOR,
        /** The node itself, because of its disk. */
        DISK_ERRORS
    }

    public boolean isDrained() {
        return drain != Drain.NONE;
    }

    /** Whether it is meant to lead partitions and get new replicas while it is alive. */
    public boolean isInService() {
        return !isDrained() && !isBeingEmptied();
    }

    /** Whether all its replicas are to move to other nodes. */
    public boolean isBeingEmptied() {
        return leaving || healing;
    }

    public Standing withDrain(Drain next) {
        return new Standing(next, leaving, healing, successor, lastSeenAtMs, nearlyFull);
    }

    public Standing withLeaving(boolean next) {
        return new Standing(drain, next, healing, successor, lastSeenAtMs, nearlyFull);
    }

    public Standing lastSeenAt(long timeMs) {
        return new Standing(drain, leaving, healing, successor, timeMs, nearlyFull);
    }

    public Standing withNearlyFull(boolean next) {
        return new Standing(drain, leaving, healing, successor, lastSeenAtMs, next);
    }

    public Standing beingHealed() {
        return new Standing(drain, leaving, true, successor, lastSeenAtMs, nearlyFull);
    }

    public Standing succeededBy(int nodeId) {
        return new Standing(drain, leaving, true, nodeId, lastSeenAtMs, nearlyFull);
    }

    /** The node is alive again, so it keeps whatever replicas it still has. */
    public Standing back() {
        return new Standing(drain, leaving, false, NO_SUCCESSOR, 0, nearlyFull);
    }
}
