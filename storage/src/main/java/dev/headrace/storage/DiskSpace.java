package dev.headrace.storage;

/**
 * The space on the disk that holds the logs.
 *
 * @param nearlyFull whether only the reserve is left, which is for metadata, internal topics, replay and compaction
 */
public record DiskSpace(long totalBytes, long usableBytes, boolean nearlyFull) {}
