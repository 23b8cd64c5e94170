package dev.headrace.replication;

/** Whose copy a producer waits for. Each is written or synced, as the topic's durability says. */
public enum Acks {
    LEADER,
    ALL_IN_SYNC
}
