package dev.headrace.replication;

/**
 * Where a partition stood before a coordinator was asked whether it is in a transaction. The answer holds until the
 * transaction's marker arrives, and a marker from this offset on may be that one.
 */
public record Guard(int leaderEpoch, long endOffset) {}
