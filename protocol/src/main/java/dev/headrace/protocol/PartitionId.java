package dev.headrace.protocol;

import org.apache.kafka.common.Uuid;

/** Names a partition by its topic's id, so that a topic created again under the same name is a different one. */
public record PartitionId(Uuid topicId, int index) {
    @Override
    public String toString() {
        return topicId + "-" + index;
    }
}
