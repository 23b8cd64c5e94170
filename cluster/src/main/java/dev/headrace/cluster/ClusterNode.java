package dev.headrace.cluster;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A node as it last registered.
 *
 * @param epoch rises at each start; 0 until the first
 * @param directoryId the random id of its data directory, which is what makes it the same node
 */
public record ClusterNode(
        int id,
        long epoch,
        Uuid directoryId,
        @Nullable String rack,
        NodeAddresses addresses,
        FormatLevels formatLevels) {

    /** The address for clients that came through this listener, or null if the node has no such listener. */
    public @Nullable Endpoint clientEndpoint(String listener) {
        return addresses.clients().get(listener);
    }
}
