package dev.headrace.systemtests.harness;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/** How many replicas or leaderships each live node has, by its id. */
public record Spread(Map<Integer, Integer> counts) {
    public static Spread ofReplicas(MetadataResponseData view) {
        return of(view, partitionsOf(view).stream().flatMap(partition -> partition.replicaNodes().stream()));
    }

    public static Spread ofLeaders(MetadataResponseData view) {
        return of(view, partitionsOf(view).stream().map(MetadataResponsePartition::leaderId));
    }

    public static List<MetadataResponsePartition> partitionsOf(MetadataResponseData view) {
        return view.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    /** Whether each is within 10% or 1 of the mean. */
    public boolean isEven() {
        double mean =
                counts.values().stream().mapToInt(count -> count).average().orElseThrow();
        return counts.values().stream().allMatch(count -> Math.abs(count - mean) <= Math.max(1, mean / 10));
    }

    private static Spread of(MetadataResponseData view, Stream<Integer> nodeIds) {
        Map<Integer, Integer> counts = new TreeMap<>();
        view.brokers().forEach(broker -> counts.put(broker.nodeId(), 0));
        nodeIds.forEach(id -> counts.merge(id, 1, Integer::sum));
        return new Spread(counts);
    }
}
