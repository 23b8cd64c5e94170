package dev.headrace.cluster.raft;

/**
 * A member of the Raft group, as its leader sees it.
 *
 * @param answers it has replied to the leader within about an election timeout
 * @param lagEntries how many of the leader's applied entries it does not yet know to be committed
 */
record Seat(int nodeId, boolean votes, boolean answers, long lagEntries) {}
