package dev.headrace.cluster.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.balance.Plan;
import dev.headrace.cluster.balance.Planner;
import dev.headrace.cluster.balance.Situation;
import dev.headrace.cluster.command.NewTopic;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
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
        return new LeastLoadedPlacement().on(image).place(Placement.Demand.ofNewTopic(partitions, factor, Pin.NONE));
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

    @Test
    void drainedNodesAreALastResortAndLeavingOnesNone() {
        ClusterImage image = nodesIn(null, null, null, null)
                .withStanding(1, Standing.ORDINARY.withDrain(Standing.Drain.OPERATOR))
                .withStanding(2, Standing.ORDINARY.withLeaving(true));

        assertThat(place(image, 6, 2))
                .allSatisfy(replicas -> assertThat(replicas).containsExactlyInAnyOrder(3, 4));
        assertThat(place(image, 6, 3))
                .allSatisfy(replicas -> assertThat(replicas).endsWith(1).doesNotContain(2));
    }

    @Test
    void topicsOfAnySizeLeaveTheBalancerNothingToCopy() {
        var cluster = new InMemoryCluster(7, Map.of());
        var random = new Random(1);
        Map<Integer, NodeLoad> loads = new HashMap<>();
        cluster.image().nodes().forEach(node -> loads.put(node.id(), NodeLoad.UNKNOWN));

        for (int topic = 0; topic < 40; topic++) {
            Topic created = cluster.createTopic("topic" + topic, 1 + random.nextInt(20));

            Collection<Long> shares = counts(created.partitions().stream().flatMap(state -> state.replicas().stream()));
            assertThat(Collections.max(shares) - Collections.min(shares)).isLessThanOrEqualTo(1);
            assertThat(Planner.plan(new Situation(cluster.image(), loads, Set.of()))
                            .purpose())
                    .isIn(Plan.Purpose.NONE, Plan.Purpose.LEADERS);
        }
    }

    @Test
    void aNodeThatADeletionLeftEmptiestIsNext() {
        var cluster = new InMemoryCluster(4, Map.of("default.replication.factor", "1"));
        List<Integer> homes = Stream.of("a", "b", "c", "d")
                .map(name -> cluster.createTopic(name, 1).partition(0).leader())
                .toList();
        assertThat(homes).containsExactlyInAnyOrder(1, 2, 3, 4);

        cluster.deleteTopic("c");

        assertThat(cluster.createTopic("e", 1).partition(0).leader()).isEqualTo(homes.get(2));
    }

    @Test
    void aPinIsKeptOrRefused() {
        ClusterImage image = nodesIn("a", "a", "b", "c");
        var planner = new TopicPlanner(new LeastLoadedPlacement(), () -> Uuid.ONE_UUID);
        BiFunction<String, Integer, NewTopic> create = (racks, factor) -> planner.planTopic(
                new TopicRequest("t", 4, factor, List.of(), List.of(SettingEdit.set("placement.racks", racks))),
                image,
                planner.placerOn(image));

        assertThat(create.apply("a", TopicRequest.DEFAULT).replicas())
                .allSatisfy(replicas -> assertThat(replicas).containsExactlyInAnyOrder(1, 2));
        assertThat(create.apply("a,c", 2).replicas())
                .allMatch(replicas -> replicas.contains(4) && !replicas.contains(3));
        assertThatThrownBy(() -> create.apply("b,c", 3)).hasMessageContaining("the racks in placement.racks have 2");
        assertThatThrownBy(() -> create.apply("a,x", 1)).hasMessageContaining("which has no node");
        var byHand = new TopicRequest(
                "t",
                -1,
                -1,
                List.of(new TopicRequest.Assignment(0, List.of(3))),
                List.of(SettingEdit.set("placement.racks", "a")));
        assertThatThrownBy(() -> planner.planTopic(byHand, image, planner.placerOn(image)))
                .hasMessageContaining("node 3 is not in the topic's placement.racks");
    }

    @Test
    void aPinThatCannotBeMetIsRefusedLaterToo() {
        var cluster = new InMemoryCluster();
        cluster.createTopic("t", 1);

        assertThatThrownBy(() -> cluster.alterTopic("t", Map.of("placement.racks", "a")))
                .hasMessageContaining("which has no node");
    }

    @Test
    void aNearlyFullNodeGetsReplicasOnlyIfItMustAndLeadsNone() {
        ClusterImage image = nodesIn(null, null, null).withStanding(2, Standing.ORDINARY.withNearlyFull(true));

        assertThat(place(image, 6, 2)).noneMatch(replicas -> replicas.contains(2));
        assertThat(place(image, 6, 3)).allMatch(replicas -> replicas.indexOf(2) == 2);
    }
}
