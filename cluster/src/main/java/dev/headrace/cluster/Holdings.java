package dev.headrace.cluster;

import java.util.HashMap;
import java.util.Map;

/** How many replicas and leaderships each node has in one image. Counting them visits every partition. */
public final class Holdings {
    private final Map<Integer, Integer> replicas = new HashMap<>();
    private final Map<Integer, Integer> leaderships = new HashMap<>();

    private Holdings() {}

    public static Holdings of(ClusterImage image) {
        var holdings = new Holdings();
        for (Topic topic : image.topics()) {
            for (PartitionState state : topic.partitions()) {
                state.replicas().forEach(nodeId -> holdings.replicas.merge(nodeId, 1, Integer::sum));
                holdings.leaderships.merge(state.leader(), 1, Integer::sum);
            }
        }
        return holdings;
    }

    public int replicas(int nodeId) {
        return replicas.getOrDefault(nodeId, 0);
    }

    public int leaderships(int nodeId) {
        return leaderships.getOrDefault(nodeId, 0);
    }
}
