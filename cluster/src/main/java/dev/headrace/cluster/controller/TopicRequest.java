package dev.headrace.cluster.controller;

import java.util.List;

/**
 * A topic as someone asked for it; nothing has been checked.
 *
 * @param partitions or {@link #DEFAULT}
 * @param replicationFactor or {@link #DEFAULT}, which makes the topic elastic unless it has assignments
 * @param assignments empty to leave the choice of nodes to the cluster
 */
public record TopicRequest(
        String name, int partitions, int replicationFactor, List<Assignment> assignments, List<SettingEdit> settings) {

    public static final int DEFAULT = -1;

    /** The nodes that are to hold one partition. */
    public record Assignment(int partition, List<Integer> nodeIds) {}

    public static TopicRequest withDefaults(String name) {
        return new TopicRequest(name, DEFAULT, DEFAULT, List.of(), List.of());
    }
}
