package dev.headrace.server.network;

/**
 * The bounds on what clients can make a node hold.
 *
 * @param maxFrameBytes a larger frame closes its connection
 * @param inFlightBytes while this many bytes of requests are in memory, no further frame is read
 * @param maxIdleMs a connection that makes no progress for this long is closed
 */
public record NetworkLimits(int maxFrameBytes, long inFlightBytes, long maxIdleMs) {}
