package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/**
 * A topic to create, with every choice made.
 *
 * @param replicas the node ids for each partition
 */
public record NewTopic(
        Uuid id,
        String name,
        boolean internal,
        boolean elastic,
        Map<String, String> overrides,
        List<List<Integer>> replicas) {

    public NewTopic {
        overrides = Collections.unmodifiableSortedMap(new TreeMap<>(overrides));
        replicas = List.copyOf(replicas);
    }

    /** The topic as it starts out in this cluster. */
    public Topic in(ClusterImage image) {
        List<PartitionState> partitions = Partitions.create(image, overrides, replicas);
        return Partitions.withCurrentSettings(
                image, new Topic(id, name, internal, elastic, false, overrides, partitions));
    }
}
