package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.balance.Pin;
import java.util.List;

/** Chooses the nodes for new partitions. Any thread may call it. */
public interface Placement {
    /**
     * New partitions of one topic.
     *
     * @param existing the partitions that the topic has already
     */
    record Demand(int partitions, int replicationFactor, Pin pin, List<PartitionState> existing) {
        public static Demand ofNewTopic(int partitions, int replicationFactor, Pin pin) {
            return new Demand(partitions, replicationFactor, pin, List.of());
        }
    }

    /** Serves one request, on one thread, and reckons with what it has placed for it so far. */
    interface Placer {
        /**
         * The node ids for each partition, the preferred leader first. The caller has checked that {@link Pin#nodesIn}
         * gives enough nodes.
         */
        List<List<Integer>> place(Demand demand);
    }

    Placer on(ClusterImage image);
}
