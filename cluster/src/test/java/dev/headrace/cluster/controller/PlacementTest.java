package dev.headrace.cluster.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.InMemoryCluster;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static ClusterImage nodesIn(String... racks) {
        ClusterImage image = ClusterImage.EMPTY;
        for (int id = 1; id <= racks.length; id++) {
            ClusterNode node = InMemoryCluster.node(id, 1);
            image = image.withNode(
                    new ClusterNode(id, 1, node.directoryId(), racks[id - 1], node.addresses(), node.formatLevels()));
        }
        return image;
    }

    private static List<List<Integer>> place(ClusterImage image, int partitions, int factor) {
        return new RoundRobinPlacement().place(image, 0, partitions, factor);
    }

    private static Collection<Long> counts(Stream<Integer> nodeIds) {
        return nodeIds.collect(Collectors.groupingBy(id -> id, Collectors.counting()))
                .values();
    }

    @Test
    void replicasSpreadOverRacksAndLeadersOverNodes() {
        ClusterImage image = nodesIn("a", "a", "b", "b", "c", "c");

        List<List<Integer>> placed = place(image, 60, 3);

        assertThat(placed)
                .allSatisfy(replicas ->
                        assertThat(replicas).map(id -> image.node(id).rack()).containsExactlyInAnyOrder("a", "b", "c"));
        assertThat(counts(placed.stream().map(replicas -> replicas.get(0)))).containsOnly(10L);
        assertThat(counts(placed.stream().flatMap(List::stream))).containsOnly(30L);
    }

    @Test
    void aSmallRackStillHoldsEveryPartition() {
        assertThat(place(nodesIn("a", "a", "a", "b"), 12, 2)).allMatch(replicas -> replicas.contains(4));
    }

    @Test
    void aFailedLeadersPartitionsGoToAllTheOthers() {
        List<List<Integer>> placed = place(nodesIn(null, null, null), 12, 3);

        assertThat(placed.stream().filter(replicas -> replicas.get(0) == 1).map(replicas -> replicas.get(1)))
                .containsExactlyInAnyOrder(2, 2, 3, 3);
    }

    @Test
    void aDeadNodeGetsReplicasOnlyIfItMust() {
        ClusterImage healthy = nodesIn(null, null, null);
        ClusterImage image = healthy.withNode(healthy.node(2).died());

        assertThat(place(image, 6, 2))
                .allSatisfy(replicas -> assertThat(replicas).containsExactlyInAnyOrder(1, 3));
        assertThat(place(image, 6, 3))
                .allSatisfy(replicas -> assertThat(replicas).containsExactlyInAnyOrder(1, 2, 3));
    }
}
