package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import java.util.List;

/** Chooses the nodes for new partitions. */
public interface Placement {
    /**
     * The node ids for each partition, the preferred leader first.
     *
     * @param placedSince how many partitions were placed after this image was taken
     * @throws dev.headrace.protocol.Refusal if there are too few nodes
     */
    List<List<Integer>> place(ClusterImage image, int placedSince, int partitionCount, int replicationFactor);
}
