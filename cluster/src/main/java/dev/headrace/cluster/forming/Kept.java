package dev.headrace.cluster.forming;

/**
 * What a node learns when its cluster has been recovered on another, and has kept a place for it.
 *
 * @param founding of the new cluster
 * @param recoveredAtIndex the last entry of this node's cluster that the survivor had
 */
public record Kept(Founding founding, Ticket ticket, long recoveredAtIndex) {}
