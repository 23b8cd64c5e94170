package dev.headrace.cluster;

import org.apache.kafka.common.Uuid;

/** All that the cluster keeps of a former node: enough to tell it why, should it start again. */
public record Departure(int nodeId, Uuid directoryId, Reason reason, long atMs) {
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
