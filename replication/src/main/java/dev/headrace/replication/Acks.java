package dev.headrace.replication;

/** Whose copy a producer waits for. Each is written or synced, as the topic's durability says. */
public enum Acks {
    LEADER,
    ALL_IN_SYNC,

    /** Synced whatever the topic's durability. Only transactions ask for it, which a log syncs at once. */
    ALL_SYNCED
}
