package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.cluster.Witnesses;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What replicas have said about their logs, and the elections that follow from it. */
public final class Survey {
    private final ClusterImage image;
    private final Map<Integer, Map<PartitionId, LogEnd>> answers = new TreeMap<>();

    private Survey(ClusterImage image) {
        this.image = image;
    }

    /**
     * Asks the given nodes about each partition. It never fails.
     *
     * @param asked at most {@link RemoteLogs#MAX_PARTITIONS} partitions of the image
     */
    public static CompletableFuture<Survey> take(
            RemoteLogs logs, ClusterImage image, Map<PartitionId, List<Integer>> asked) {
        Map<Integer, Map<PartitionId, Integer>> questions = new TreeMap<>();
        asked.forEach((partition, nodeIds) -> {
            int leaderEpoch = Objects.requireNonNull(image.partition(partition)).leaderEpoch();
            for (int nodeId : nodeIds) {
                questions.computeIfAbsent(nodeId, id -> new LinkedHashMap<>()).put(partition, leaderEpoch);
            }
        });
        CompletableFuture<Survey> all = CompletableFuture.completedFuture(new Survey(image));
        for (Map.Entry<Integer, Map<PartitionId, Integer>> question : questions.entrySet()) {
            ClusterNode node = Objects.requireNonNull(image.node(question.getKey()));
            all = all.thenCombine(logs.ends(node, question.getValue()), (survey, ends) -> {
                survey.answers.put(node.id(), ends);
                return survey;
            });
        }
        return all;
    }

    public boolean allAnswered(PartitionId partition, List<Integer> nodeIds) {
        return nodeIds.stream().allMatch(nodeId -> end(partition, nodeId) != null);
    }

    /**
     * The election of the highest undamaged log among these nodes, the earliest of equals. Null if there is none, or if
     * a comparison of candidates has too few undamaged logs to go by.
     */
    public ElectLeaders.@Nullable Election best(
            PartitionId partition, List<Integer> nodeIds, ElectLeaders.Basis basis) {
        List<NodeEpoch> consulted = new ArrayList<>();
        LogEnd highest = null;
        int winner = PartitionState.NO_LEADER;
        for (int nodeId : nodeIds) {
            LogEnd end = end(partition, nodeId);
            if (end == null) {
                continue;
            }
            consulted.add(NodeEpoch.of(Objects.requireNonNull(image.node(nodeId))));
            if (!end.damaged() && (highest == null || end.isBeyond(highest))) {
                highest = end;
                winner = nodeId;
            }
        }
        PartitionState state = Objects.requireNonNull(image.partition(partition));
        if (highest == null
                || (basis == ElectLeaders.Basis.COMPARED && !Witnesses.suffice(state, undamaged(partition, nodeIds)))) {
            return null;
        }
        return new ElectLeaders.Election(partition, state.partitionEpoch(), basis, winner, consulted);
    }

    private List<Integer> undamaged(PartitionId partition, List<Integer> nodeIds) {
        return nodeIds.stream()
                .filter(nodeId -> {
                    LogEnd end = end(partition, nodeId);
                    return end != null && !end.damaged();
                })
                .toList();
    }

    private @Nullable LogEnd end(PartitionId partition, int nodeId) {
        return answers.getOrDefault(nodeId, Map.of()).get(partition);
    }
}
