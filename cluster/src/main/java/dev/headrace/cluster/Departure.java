package dev.headrace.cluster;

import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * All that the cluster keeps of a former node: enough to tell it why, should it start again, and to recognise a repeated
 * request that names it by its rack or an address.
 */
public record Departure(
        int nodeId,
        Uuid directoryId,
        Reason reason,
        long atMs,
        @Nullable String rack,
        List<Endpoint> addresses) {
    public Departure {
        addresses = List.copyOf(addresses);
    }

    /** Of a node that is known only by its ids. */
    public Departure(int nodeId, Uuid directoryId, Reason reason, long atMs) {
        this(nodeId, directoryId, reason, atMs, null, List.of());
    }

    public static Departure of(ClusterNode node, Reason reason, long atMs) {
        return new Departure(
                node.id(),
                node.directoryId(),
                reason,
                atMs,
                node.rack(),
                node.addresses().all());
    }

    /** How the node left. */
    public enum Reason {
        /** Its replicas were copied away at an operator's request. Started again, it joins as a new node. */
        REMOVED,
        /** An operator said that it will not return. It never starts again, and its files are left alone. */
        FORGOTTEN,
        /** An empty node took its address and all its replicas. Otherwise as {@link #FORGOTTEN}. */
        REPLACED,
        /** The cluster was recovered without it. Otherwise as {@link #FORGOTTEN}. */
        SHUT_OUT
    }
}
