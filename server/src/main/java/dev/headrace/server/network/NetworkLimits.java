package dev.headrace.server.network;

/**
 * The bounds on what clients can make a node hold.
 *
 * @param maxFrameBytes a larger frame closes its connection
 * @param inFlightBytes while this many bytes of requests are in memory, no further frame is read
 * @param unreadReplyBytes with more than this in replies that wait for their clients, some of those are cut off
 * @param maxIdleMs a connection that makes no progress for this long is closed
 * @param maxConnections on all client listeners together; a further one is closed
 * @param maxConnectionsPerAddress the same for those from one address
 */
public record NetworkLimits(
        int maxFrameBytes,
        long inFlightBytes,
        long unreadReplyBytes,
        long maxIdleMs,
        int maxConnections,
        int maxConnectionsPerAddress) {}
