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
 * @param manual an operator chose them
 */
public record NewTopic(
        Uuid id,
        String name,
        boolean internal,
        boolean elastic,
        Map<String, String> overrides,
        List<List<Integer>> replicas,
        boolean manual) {

    public NewTopic {
        overrides = Collections.unmodifiableSortedMap(new TreeMap<>(overrides));
        replicas = List.copyOf(replicas);
    }

    /** On nodes that the cluster chose. */
    public NewTopic(
            Uuid id,
            String name,
            boolean internal,
            boolean elastic,
            Map<String, String> overrides,
            List<List<Integer>> replicas) {
        this(id, name, internal, elastic, overrides, replicas, false);
    }

    /** The topic as it starts out in this cluster. */
    public Topic in(ClusterImage image) {
        List<PartitionState> partitions = Partitions.create(image, overrides, replicas, manual);
        return Partitions.withCurrentSettings(
                image, new Topic(id, name, internal, elastic, false, overrides, partitions));
    }
}
