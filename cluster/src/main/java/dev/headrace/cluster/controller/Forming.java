package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Decides what a new cluster starts with. */
public final class Forming {
    /** A coordinator reads its whole log at start, and the segment being written is never compacted. */
    private static final int OFFSETS_SEGMENT_BYTES = 16 << 20;

    private Forming() {}

    /** The command that forms the cluster, or a {@link dev.headrace.protocol.Refusal} if a setting is wrong. */
    public static FormCluster decide(
            String clusterName, Map<String, String> settings, List<ClusterNode> founders, Supplier<Uuid> freshIds) {
        Map<String, String> checked = ClusterSettings.validate(settings);
        ClusterImage draft = ClusterImage.EMPTY.withSettings(checked);
        for (ClusterNode founder : founders) {
            draft = draft.withNode(founder);
        }
        int partitions = draft.settings().get(ClusterSettings.OFFSETS_TOPIC_NUM_PARTITIONS);
        Map<String, String> overrides = Map.of(
                TopicSettings.DURABILITY.name(), "fsync",
                TopicSettings.CLEANUP_POLICY.name(), "compact",
                TopicSettings.COMPRESSION_TYPE.name(), "producer",
                TopicSettings.SEGMENT_BYTES.name(), Integer.toString(OFFSETS_SEGMENT_BYTES));
        int factor = TopicPlanner.elasticReplicationFactor(draft, Pin.NONE);
        List<List<Integer>> replicas =
                new LeastLoadedPlacement().on(draft).place(Placement.Demand.ofNewTopic(partitions, factor, Pin.NONE));
        var offsets = new NewTopic(freshIds.get(), Topic.OFFSETS, true, true, overrides, replicas);
        int level = FormatLevels.SUPPORTED.highest();
        return new FormCluster(freshIds.get().toString(), clusterName, level, checked, founders, List.of(offsets));
    }
}
