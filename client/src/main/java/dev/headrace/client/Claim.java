package dev.headrace.client;

import org.apache.kafka.common.TopicPartition;

/**
 * One member's exclusive hold on one partition.
 *
 * @param partition what is held
 * @param token higher than that of every earlier claim in the group. A store that remembers the highest token it has
 *     seen for the partition, and refuses lower ones, cannot be written by a former holder.
 * @param startOffset where reading began under this token
 */
public record Claim(TopicPartition partition, long token, long startOffset) {}
