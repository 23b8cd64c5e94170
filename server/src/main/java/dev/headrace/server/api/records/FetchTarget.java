package dev.headrace.server.api.records;

/**
 * What a reader wants of one partition.
 *
 * @param knownEpoch the leader epoch that it has from its metadata, or -1
 * @param lastFetchedEpoch the epoch of the last batch that it read, or -1
 */
record FetchTarget(PartitionRef partition, long offset, int maxBytes, int knownEpoch, int lastFetchedEpoch) {}
