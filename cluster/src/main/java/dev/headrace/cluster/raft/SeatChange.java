package dev.headrace.cluster.raft;

/** One change to the Raft group. */
record SeatChange(Kind kind, int nodeId) {
    /** What happens to the node. */
    enum Kind {
        ADD_LISTENER,
        PROMOTE,
        DEMOTE,
        REMOVE,
        MAKE_LEADER
    }
}
