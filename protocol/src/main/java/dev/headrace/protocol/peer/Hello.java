package dev.headrace.protocol.peer;

/**
 * What a node says of itself when a link opens. Whoever dials checks that it has reached the node that it meant.
 *
 * @param clusterId empty until the node belongs to a cluster
 * @param nodeId -1 until the node belongs to a cluster
 * @param version the highest version of the peer protocol that both ends speak
 */
public record Hello(String clusterId, int nodeId, short version) {}
