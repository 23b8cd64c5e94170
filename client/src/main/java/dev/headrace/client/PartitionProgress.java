package dev.headrace.client;

import java.util.OptionalLong;

/**
 * How far a group has read a partition.
 *
 * @param partition the partition and its holder
 * @param committedOffset the next offset to read, if the group has committed one
 * @param endOffset the end of the log, if its leader told it in time
 */
public record PartitionProgress(GroupView.Partition partition, OptionalLong committedOffset, OptionalLong endOffset) {}
