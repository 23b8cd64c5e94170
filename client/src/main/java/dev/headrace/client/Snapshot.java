package dev.headrace.client;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * What the member knew at one moment.
 *
 * @param revision rises with every change
 * @param session the session that the coordinator last renewed, or {@link #NO_SESSION}
 * @param leaseEndMs until when the session's claims are certainly the member's
 * @param heartbeat the number of the heartbeat that was last answered
 * @param orders those that the polling thread has yet to carry out
 */
record Snapshot(
        long revision,
        long session,
        long leaseEndMs,
        long heartbeat,
        Partitions partitions,
        List<Coordinator.Order> orders) {

    static final long NO_SESSION = -1;
    static final Snapshot NOTHING = new Snapshot(0, NO_SESSION, Long.MIN_VALUE, 0, Partitions.NONE, List.of());

    boolean hasLease(long nowMs) {
        return nowMs < leaseEndMs;
    }

    /** Whether the claim is known to be lost or moved. */
    boolean hasEnded(Holding holding) {
        long listed = partitions.tokenOf(holding.partition());
        long token = holding.claim.token();
        // A heartbeat that was sent before the claim was granted need not show it.
        return session != holding.session
                || listed > token
                || (listed != token && heartbeat > holding.heartbeatsBefore);
    }

    /**
     * Whether, given a lease, the claim's records may be returned. The list must show the claim, so that the deletion of
     * its topic stops it at once. Any order for it stops it until the order has been carried out.
     */
    boolean allowsReading(Holding holding) {
        TopicPartition partition = holding.partition();
        Coordinator.Listing listing = partitions.listings().get(partition);
        return session == holding.session
                && listing != null
                && listing.token() == holding.claim.token()
                && listing.partition().readable()
                && orders.stream().noneMatch(order -> stops(order, partition));
    }

    private static boolean stops(Coordinator.Order order, TopicPartition partition) {
        // A seek needs no test: it comes with a new token in the list.
        return (order instanceof Coordinator.Pause pause && pause.topics().contains(partition.topic()))
                || (order instanceof Coordinator.Release release
                        && release.partition().equals(partition));
    }
}
