package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Changes to single partitions, gathered so that a topic is copied once however many of its partitions change. */
final class PartitionEdits {
    private final ClusterImage image;
    private final Map<Uuid, List<PartitionState>> edited = new LinkedHashMap<>();

    PartitionEdits(ClusterImage image) {
        this.image = image;
    }

    @Nullable
    PartitionState get(PartitionId id) {
        PartitionState original = image.partition(id);
        List<PartitionState> partitions = edited.get(id.topicId());
        return original == null || partitions == null ? original : partitions.get(id.index());
    }

    /** A draft of a partition that exists, as the edits so far have left it. */
    PartitionDraft draft(PartitionId id) {
        return new PartitionDraft(
                Objects.requireNonNull(get(id)), image, topic(id.topicId()).overrides());
    }

    void put(PartitionId id, PartitionState next) {
        if (!next.equals(get(id))) {
            edited.computeIfAbsent(
                            id.topicId(),
                            topicId -> new ArrayList<>(topic(topicId).partitions()))
                    .set(id.index(), next);
        }
    }

    ClusterImage finish() {
        ClusterImage next = image;
        for (Map.Entry<Uuid, List<PartitionState>> entry : edited.entrySet()) {
            next = next.withTopic(topic(entry.getKey()).withPartitions(entry.getValue()));
        }
        return next;
    }

    private Topic topic(Uuid id) {
        return Objects.requireNonNull(image.topic(id));
    }
}
