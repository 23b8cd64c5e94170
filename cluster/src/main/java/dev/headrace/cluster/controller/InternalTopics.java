package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.TransactionSettings;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** Plans the topics in which coordinators keep their state. */
public final class InternalTopics {
    /** A coordinator reads its whole log at start, and the segment being written is never compacted. */
    private static final int SEGMENT_BYTES = 16 << 20;

    private InternalTopics() {}

    static NewTopic offsets(ClusterImage image, Uuid id) {
        return plan(Topic.OFFSETS, image.settings().get(ClusterSettings.OFFSETS_TOPIC_NUM_PARTITIONS), image, id);
    }

    /** Creates the topic of transactions. Users' topics cannot crowd it out, so max.partitions does not apply. */
    public static CreateTopics createTransactions(ClusterImage image, Uuid id) {
        int partitions = image.settings().get(TransactionSettings.NUM_PARTITIONS);
        return new CreateTopics(List.of(plan(Topic.TRANSACTIONS, partitions, image, id)), Integer.MAX_VALUE);
    }

    private static NewTopic plan(String name, int partitions, ClusterImage image, Uuid id) {
        Map<String, String> overrides = Map.of(
                TopicSettings.DURABILITY.name(), "fsync",
                TopicSettings.CLEANUP_POLICY.name(), "compact",
                TopicSettings.COMPRESSION_TYPE.name(), "producer",
                TopicSettings.SEGMENT_BYTES.name(), Integer.toString(SEGMENT_BYTES));
        int factor = TopicPlanner.elasticReplicationFactor(image, Pin.NONE);
        List<List<Integer>> replicas =
                new LeastLoadedPlacement().on(image).place(Placement.Demand.ofNewTopic(partitions, factor, Pin.NONE));
        return new NewTopic(id, name, true, true, overrides, replicas);
    }
}
