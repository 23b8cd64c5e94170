package dev.headrace.cluster;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A node as it last registered, and what has become of it since.
 *
 * @param epoch rises at each registration, death, return and start of stopping; 0 at first
 * @param directoryId the random id of its data directory, which is what makes it the same node
 */
public record ClusterNode(
        int id,
        long epoch,
        Uuid directoryId,
        @Nullable String rack,
        NodeAddresses addresses,
        FormatLevels formatLevels,
        Run run) {

    /**
     * One run of the node's process.
     *
     * @param incarnation the epoch that it registered with; 0 if the node has never registered
     * @param startedAtMs by its own clock; it tells a repeated registration from that of another run
     * @param retired it has given up its leaderships, and is never again {@link Liveness#ALIVE}
     */
    public record Run(long incarnation, long startedAtMs, Liveness liveness, boolean retired) {}

    /** A node that is alive, and registered with this epoch. */
    public ClusterNode(
            int id,
            long epoch,
            Uuid directoryId,
            @Nullable String rack,
            NodeAddresses addresses,
            FormatLevels formatLevels) {
        this(id, epoch, directoryId, rack, addresses, formatLevels, new Run(epoch, 0, Liveness.ALIVE, false));
    }

    public long incarnation() {
        return run.incarnation();
    }

    public Liveness liveness() {
        return run.liveness();
    }

    public boolean isAlive() {
        return liveness() == Liveness.ALIVE;
    }

    public boolean isDead() {
        return liveness() == Liveness.DEAD;
    }

    /** The address for clients that came through this listener, or null if the node has no such listener. */
    public @Nullable Endpoint clientEndpoint(String listener) {
        return addresses.clients().get(listener);
    }

    /** The node as a new run of it registers. */
    public ClusterNode startedAt(long nextEpoch, long startedAtMs) {
        var next = new Run(nextEpoch, startedAtMs, Liveness.ALIVE, false);
        return new ClusterNode(id, nextEpoch, directoryId, rack, addresses, formatLevels, next);
    }

    public ClusterNode died() {
        return inNextEpoch(Liveness.DEAD, run.retired());
    }

    public ClusterNode returned() {
        return inNextEpoch(run.retired() ? Liveness.STOPPING : Liveness.ALIVE, run.retired());
    }

    public ClusterNode retired() {
        return inNextEpoch(isDead() ? Liveness.DEAD : Liveness.STOPPING, true);
    }

    private ClusterNode inNextEpoch(Liveness liveness, boolean retired) {
        var next = new Run(run.incarnation(), run.startedAtMs(), liveness, retired);
        return new ClusterNode(id, epoch + 1, directoryId, rack, addresses, formatLevels, next);
    }
}
