package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Decides what a new cluster starts with. */
public final class Forming {
    private Forming() {}

    /** The command that forms the cluster, or a {@link dev.headrace.protocol.Refusal} if a setting is wrong. */
    public static FormCluster decide(
            String clusterName, Map<String, String> settings, List<ClusterNode> founders, Supplier<Uuid> freshIds) {
        Map<String, String> checked = ClusterSettings.validate(settings);
        ClusterImage draft = ClusterImage.EMPTY.withSettings(checked);
        for (ClusterNode founder : founders) {
            draft = draft.withNode(founder);
        }
        NewTopic offsets = InternalTopics.offsets(draft, freshIds.get());
        int level = FormatLevels.SUPPORTED.highest();
        return new FormCluster(freshIds.get().toString(), clusterName, level, checked, founders, List.of(offsets));
    }
}
