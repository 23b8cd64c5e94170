package dev.headrace.server.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes of a cluster, in the order of their ids. */
public record NodeList(
        int answeredBy, boolean quorum, @Nullable Integer controller, List<Entry> nodes) {
    /**
     * One node.
     *
     * @param state alive, stopping or dead, as last committed
     * @param standing see {@link StandingNames}
     * @param reachable it has just answered the node that was asked
     * @param leaders how many partitions it leads
     */
    public record Entry(
            int id,
            String state,
            String standing,
            boolean reachable,
            boolean voter,
            @Nullable String address,
            String peerAddress,
            @Nullable String rack,
            int replicas,
            int leaders,
            @Nullable Long heartbeatAgeMs) {}
}
