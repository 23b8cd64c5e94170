package dev.headrace.cluster;

/** What the cluster has committed about whether a node is running. */
public enum Liveness {
    /** It may lead, and be in in-sync sets. */
    ALIVE,
    /** It runs and answers, but is shutting down or can no longer write. It leads nothing and is in sync nowhere. */
    STOPPING,
    /** The controller has lost touch with it. */
    DEAD
}
