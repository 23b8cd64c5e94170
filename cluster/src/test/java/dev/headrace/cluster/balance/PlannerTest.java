package dev.headrace.cluster.balance;

import static dev.headrace.cluster.balance.Yard.GIB;
import static dev.headrace.cluster.balance.Yard.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Standing;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.MoveReplicas.Move;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static List<List<Integer>> times(int partitions, Integer... nodeIds) {
        return Collections.nCopies(partitions, List.of(nodeIds));
    }

    private static Yard threeNodesWithData() {
        Yard yard = Yard.of(3);
        yard.create("offsets", 50, 3, index -> 0);
        yard.create("orders", 12, 3, index -> 256 * MIB);
        return yard;
    }

    @Test
    void aFourthNodeTakesItsShareOfEachTopicAndNothingElseMoves() {
        Yard yard = threeNodesWithData().join(1);

        yard.settle();

        yard.assertEven();
        assertThat(yard.replicaCounts(yard.partitions("orders"))).containsOnly(9);
        assertThat(yard.leaderCounts(yard.partitions("orders"))).containsOnly(3);
        assertThat(yard.copiedBytes).isEqualTo(yard.totalBytes() / 4);
        assertThat(yard.copies)
                .isEqualTo(yard.replicaCounts(yard.partitions().values()).get(3));
    }

    @Test
    void largePartitionsMoveAFewAtATimeAndEmptyOnesAllAtOnce() {
        Yard yard = threeNodesWithData().join(1);

        Plan first = yard.start();

        assertThat(yard.partitions("orders"))
                .filteredOn(state -> state.assignment().isMoving())
                .hasSize(4);
        assertThat(first.waiting()).isEqualTo(new MoveReport.Work(5, 5 * 256 * MIB));
        assertThat(yard.start().start()).isEmpty();
        yard.set("balance.moves.per.node", "100");
        yard.set("balance.moves.max", "6");
        assertThat(yard.start().start()).hasSize(2);
    }

    @Test
    void anElasticTopicFollowsTheNodesUpAndOnlyTheSettingDown() {
        Yard yard = Yard.of(1);
        yard.create("elastic", true, times(12, 1), index -> GIB);
        yard.create("fixed", false, times(1, 1), index -> GIB);

        assertThat(yard.join(1).settle().obstacles()).isEmpty();
        assertThat(yard.partitions("elastic"))
                .allMatch(state -> state.replicas().size() == 2);
        yard.join(3).settle();
        assertThat(yard.image.topic("elastic").replicationFactor()).isEqualTo(3);
        assertThat(yard.partitions("fixed").get(0).replicas()).hasSize(1);
        yard.assertEven();

        yard.set("default.replication.factor", "2");
        yard.settle();
        assertThat(yard.partitions("elastic"))
                .allMatch(state ->
                        state.replicas().size() == 2 && state.assignment().wantedReplicas() == 2);
        yard.assertEven();
    }

    @Test
    void aNodeThatIsDownOrDrainedKeepsItsReplicas() {
        Yard yard = threeNodesWithData().join(2);
        yard.settle();

        yard.change(1, standing -> standing.withDrain(Standing.Drain.OPERATOR));
        assertThat(yard.plan()).isEqualTo(Plan.NONE);
        yard.kill(2);
        yard.lost.add(2);
        assertThat(yard.plan()).isEqualTo(Plan.NONE);
    }

    @Test
    void aPauseStopsBalancingButNotARemoval() {
        Yard yard = threeNodesWithData().join(1);
        yard.set("balance.paused", "true");
        assertThat(yard.plan()).isEqualTo(Plan.NONE);

        yard.change(1, standing -> standing.withLeaving(true));
        assertThat(MoveCensus.of(yard.situation(), Plan.NONE).emptying())
                .containsExactly(new MoveReport.Emptying(1, 62, 3 * GIB));
        yard.settle();

        assertThat(yard.partitions().values())
                .noneMatch(state -> state.replicas().contains(1));
        assertThat(yard.copiedBytes).isEqualTo(3 * GIB);
    }

    @Test
    void healingGoesBeforeARemovalAndDoesNotWaitForBalancing() {
        Yard yard = Yard.of(4);
        yard.set("balance.moves.max", "1");
        yard.create("a-leaving", false, times(1, 1, 2), index -> GIB);
        yard.create("b-dead", false, times(1, 1, 3), index -> GIB);
        yard.create("c-other", false, times(1, 1), index -> GIB);
        yard.commit(new MoveReplicas(
                List.of(new Move(yard.image.topic("c-other").partitionId(0), -1, List.of(4), 1, false))));
        yard.change(2, standing -> standing.withLeaving(true));
        yard.kill(3);
        yard.change(3, Standing::beingHealed);

        assertThat(yard.plan().start())
                .extracting(Move::partition)
                .containsExactly(yard.image.topic("b-dead").partitionId(0));
    }

    @Test
    void aSuccessorGetsExactlyTheDeadNodesReplicas() {
        Yard yard = Yard.of(5);
        yard.create("orders", 20, 2, index -> GIB);
        yard.kill(2);
        yard.join(1).change(2, standing -> standing.succeededBy(6));

        yard.settle();

        assertThat(yard.copies).isEqualTo(8);
        assertThat(yard.bytesOn(6)).isEqualTo(8 * GIB);
        assertThat(yard.bytesOn(2)).isZero();
    }

    @Test
    void aMoveWaitsForItsTargetAndIsThenGivenUpWithoutCostingACopy() {
        Yard yard = threeNodesWithData().join(1);
        yard.start();
        yard.kill(4);
        assertThat(yard.plan().start())
                .noneMatch(move ->
                        yard.image.partition(move.partition()).assignment().isMoving());

        yard.lost.add(4);
        yard.settle();

        assertThat(yard.partitions().values())
                .allSatisfy(state -> assertThat(state.replicas()).containsExactlyInAnyOrder(1, 2, 3));
    }

    @Test
    void aRemovalIsRedirectedWhenItsTargetIsDrained() {
        Yard yard = Yard.of(3);
        yard.create("orders", false, times(1, 1), index -> GIB);
        yard.change(1, standing -> standing.withLeaving(true));
        assertThat(yard.start().start().get(0).target()).containsExactly(2);

        yard.change(2, standing -> standing.withDrain(Standing.Drain.DISK_ERRORS));
        yard.settle();

        assertThat(yard.partitions("orders").get(0).replicas()).containsExactly(3);
    }

    @Test
    void whatCannotMoveIsExplained() {
        Yard yard = new Yard(1).join("a", "a", "b");
        yard.create("everywhere", false, times(4, 1, 2, 3), index -> 0);
        yard.create("pinned", false, times(1, 1, 2), index -> 0);
        yard.setForTopic("pinned", "placement.racks", "a");
        yard.create("huge", false, times(1, 1, 2), index -> 90 * GIB);
        yard.diskBytes.put(3, 100 * GIB);
        yard.change(1, standing -> standing.withLeaving(true));

        assertThat(yard.settle().obstacles())
                .containsExactlyInAnyOrder(
                        new Obstacle(
                                Obstacle.Cause.TOO_FEW_NODES,
                                1,
                                4,
                                List.of("everywhere-0", "everywhere-1", "everywhere-2")),
                        new Obstacle(Obstacle.Cause.PINNED, 1, 1, List.of("pinned-0")),
                        new Obstacle(Obstacle.Cause.NO_ROOM, 1, 1, List.of("huge-0")));
        assertThat(yard.copies).isZero();

        yard.kill(1);
        yard.kill(2);
        assertThat(yard.plan().obstacles())
                .extracting(Obstacle::message)
                .contains(
                        "2 partitions (huge-0, pinned-0) cannot leave node 1: there is no leader to copy from; start a node that holds a replica.");
    }

    @Test
    void headroomCountsTheMovesUnderWay() {
        Yard yard = Yard.of(2);
        yard.create("orders", false, times(20, 1), index -> 10 * GIB);
        yard.diskBytes.put(2, 100 * GIB);
        yard.change(1, standing -> standing.withLeaving(true));

        assertThat(yard.settle().obstacles()).extracting(Obstacle::cause).containsExactly(Obstacle.Cause.NO_ROOM);
        assertThat(yard.bytesOn(2)).isEqualTo(80 * GIB);
    }

    @Test
    void healingKeepsTheHeadroomAndFinishesOnceThereIsRoom() {
        Yard yard = Yard.of(3);
        yard.create("orders", false, times(20, 1, 2), index -> 10 * GIB);
        yard.diskBytes.put(3, 100 * GIB);
        yard.kill(2);
        yard.change(2, Standing::beingHealed);

        assertThat(yard.settle().obstacles()).extracting(Obstacle::cause).containsExactly(Obstacle.Cause.NO_ROOM);
        assertThat(yard.bytesOn(3)).isEqualTo(80 * GIB);

        assertThat(yard.join(1).settle().obstacles()).isEmpty();
        assertThat(yard.bytesOn(2)).isZero();
    }

    @Test
    void onlyReplicasAreExchangedForFollowersToEvenOutLeaders() {
        Yard yard = Yard.of(3);
        yard.create("alone", false, times(12, 1), index -> GIB);
        yard.create("paired", false, times(12, 2, 3), index -> GIB);
        yard.join(1).change(4, standing -> standing.withDrain(Standing.Drain.OPERATOR));
        yard.settle();
        assertThat(yard.copies).as("copies while a node is away").isZero();

        yard.change(4, standing -> standing.withLeaving(true));
        yard.settle();

        assertThat(yard.leaderCounts(yard.partitions().values())).containsExactlyInAnyOrder(9, 8, 7);
        assertThat(yard.replicaCounts(yard.partitions().values())).containsOnly(12);
        assertThat(yard.copies).isEqualTo(6);
    }

    @Test
    void aNewRackGetsAReplicaOfEachPartitionAndAPinTakesThemBack() {
        Yard yard = new Yard(1).join("a", "a", "b", "b");
        yard.create("orders", 8, 3, index -> GIB);
        assertThat(yard.plan()).isEqualTo(Plan.NONE);

        yard.join("c").settle();
        assertThat(yard.partitions("orders"))
                .allSatisfy(state -> assertThat(yard.racksOf(state)).containsExactlyInAnyOrder("a", "b", "c"));
        assertThat(yard.copies).isEqualTo(8);

        yard.setForTopic("orders", "placement.racks", "a,b");
        yard.settle();
        assertThat(yard.replicaCounts(yard.partitions("orders"))).containsExactly(6, 6, 6, 6, 0);
    }

    @Test
    void aManualPlacementStaysUntilItsNodeLeavesOrItIsHandedBack() {
        Yard yard = Yard.of(4);
        yard.create("orders", true, times(8, 1, 2), index -> GIB);
        yard.commit(new MoveReplicas(yard.partitions().keySet().stream()
                .map(id -> new Move(id, Move.ANY_EPOCH, List.of(1, 2), 2, true))
                .toList()));
        assertThat(yard.plan()).isEqualTo(Plan.NONE);

        yard.change(2, standing -> standing.withLeaving(true));
        yard.settle();
        assertThat(yard.partitions("orders"))
                .allMatch(state -> state.assignment().manual()
                        && state.preferredLeader() == 1
                        && !state.replicas().contains(2));

        yard.setForTopic("orders", "placement.keep.manual", "false");
        yard.settle();
        assertThat(yard.partitions("orders"))
                .noneMatch(state -> state.assignment().manual());
        assertThat(yard.replicaCounts(yard.partitions("orders"))).containsOnly(8);
        yard.assertEven();
    }

    @Test
    void leadershipsShiftAlongAChainWithoutACopy() {
        Yard yard = Yard.of(3);
        yard.create("left", false, times(2, 1, 2), index -> GIB);
        yard.create("right", false, times(1, 2, 3), index -> GIB);
        yard.diskBytes.put(3, GIB);

        assertThat(yard.start().purpose()).isEqualTo(Plan.Purpose.LEADERS);

        assertThat(yard.leaderCounts(yard.partitions().values())).containsOnly(1);
        assertThat(yard.copies).isZero();
    }

    @Test
    void aFullDiskExchangesLargeReplicasForSmallOnes() {
        Yard yard = Yard.of(2);
        yard.create("orders", 16, 1, index -> index % 2 == 0 ? 10 * GIB : MIB);
        assertThat(yard.plan()).as("on large disks").isEqualTo(Plan.NONE);

        yard.diskBytes.putAll(Map.of(1, 100 * GIB, 2, 100 * GIB));
        yard.settle();

        assertThat(yard.bytesOn(1)).isEqualTo(yard.bytesOn(2));
        assertThat(yard.copiedBytes).isEqualTo(40 * GIB + 4 * MIB);
        yard.assertEven();
    }
}
