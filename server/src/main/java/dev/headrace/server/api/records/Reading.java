package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.api.Call;

/**
 * One reader at one place in one partition.
 *
 * @param partition as the reader subscribed to it: a view's own, unless the view stands for a claimed group's tags
 * @param topic likewise
 * @param limitOffset how far it could read now: the high watermark, or for {@code read_committed} the stable offset
 */
public record Reading(
        Call reader, PartitionId partition, String topic, ReadableReplica replica, long offset, long limitOffset) {}
