package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.command.MoveReplicas.Move;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class MoveReplicasTest {
    private static final ClusterImage SIX_NODES = new InMemoryCluster(6, Map.of()).image();
    private static final PartitionId ID = new PartitionId(new Uuid(1, 1), 0);

    private ClusterImage image = SIX_NODES;

    private <R> R commit(Command<R> command) {
        Command.Applied<R> applied = command.applyTo(image);
        image = applied.image();
        return applied.reply();
    }

    private PartitionState state() {
        return image.partition(ID);
    }

    private void startOn(Integer... nodeIds) {
        var topic = new NewTopic(ID.topicId(), "orders", false, false, Map.of(), List.of(List.of(nodeIds)));
        commit(new CreateTopics(List.of(topic), 1000)).get(0).require();
    }

    private void set(String name, String value) {
        commit(new AlterTopicSettings(ID.topicId(), image.topic("orders").overrides(), Map.of(name, value)))
                .require();
    }

    private Outcome moveTo(Integer... target) {
        var move = new Move(ID, Move.ANY_EPOCH, List.of(target), target.length, false);
        return commit(new MoveReplicas(List.of(move))).get(0);
    }

    private void catchUp(Integer... nodeIds) {
        List<Integer> inSync =
                Stream.concat(state().inSync().stream(), Stream.of(nodeIds)).toList();
        List<NodeEpoch> vouched =
                Stream.of(nodeIds).map(id -> NodeEpoch.of(image.node(id))).toList();
        var change = new ChangeInSync.Change(ID, state().leaderEpoch(), state().partitionEpoch(), inSync, vouched);
        commit(new ChangeInSync(List.of(change))).get(0).require();
    }

    private void die(int... nodeIds) {
        IntStream.of(nodeIds)
                .forEach(id -> commit(new MarkDead(id, image.node(id).epoch())));
    }

    private void comeBack(int nodeId) {
        commit(new MarkReturned(nodeId, image.node(nodeId).epoch()));
    }

    private void drop(int nodeId) {
        image = Partitions.changeThoseOn(
                nodeId,
                image,
                (topic, draft) -> draft.drop(nodeId).acceptLoss(() -> 6).elect(image::isAlive));
    }

    private void assertSettledOn(Integer... nodeIds) {
        assertThat(state().replicas()).containsExactly(nodeIds);
        assertThat(state().assignment().isMoving()).isFalse();
        assertThat(state().assignment().adding()).isEmpty();
    }

    @Test
    void aReplicaIsDroppedOnlyOnceItsReplacementIsInSyncAndTheLeaderEpochGoesOn() {
        startOn(1, 2, 3);

        moveTo(1, 2, 4);
        assertThat(state().replicas()).containsExactly(1, 2, 3, 4);
        assertThat(state().assignment()).isEqualTo(new Assignment(3, false, List.of(1, 2, 4), List.of(4)));

        catchUp(4);
        assertSettledOn(1, 2, 4);
        assertThat(state().inSync()).containsExactly(1, 2, 4);
        assertThat(List.of(state().leaderEpoch(), state().partitionEpoch())).containsExactly(0, 2);
    }

    @Test
    void theMinimumRisesOnlyWhenAllTheAddedReplicasAreInSync() {
        startOn(1);

        moveTo(1, 2, 3);
        set("retention.ms", "1000");
        catchUp(2);
        assertThat(state().minInSync()).isEqualTo(1);

        catchUp(3);
        assertThat(state().minInSync()).isEqualTo(2);
    }

    @Test
    void aReplicaThatNeverArrivedDoesNotRaiseTheMinimumWhenItsMoveIsCalledOff() {
        startOn(1, 2);
        die(2);
        moveTo(1, 2, 3);

        drop(3);

        assertSettledOn(1, 2);
        assertThat(state().assignment().wantedReplicas()).isEqualTo(3);
        assertThat(state().minInSync()).isEqualTo(1);
    }

    @Test
    void aWorkingLeaderIsMovedAwayOnlyAtItsOwnWord() {
        startOn(1, 2, 3);

        moveTo(3, 2);
        assertThat(state().leader()).isEqualTo(1);

        catchUp();
        assertSettledOn(3, 2);
        assertThat(state().leadership()).isEqualTo(new PartitionState.Leadership(3, 1));
        assertThat(state().minInSync()).isEqualTo(1);
    }

    @Test
    void theDeathOfAnOutgoingLeaderEndsTheMove() {
        startOn(1, 2, 3);
        moveTo(3, 2);

        die(1);

        assertSettledOn(3, 2);
        assertThat(state().leader()).isEqualTo(3);
    }

    @Test
    void aMoveOffADeadNodeEndsWithoutItEvenIfAnotherIsDeadToo() {
        startOn(1, 2, 3);
        die(2, 3);

        moveTo(1, 2, 4);
        catchUp(4);

        assertSettledOn(1, 2, 4);
        assertThat(state().candidates()).containsExactly(1, 4);
    }

    @Test
    void aMoveDoesNotTradeAReplicaInSyncForOneThatIsNot() {
        startOn(1, 2, 3);
        die(2);

        moveTo(1, 2);
        assertThat(state().replicas()).containsExactly(1, 2, 3);

        comeBack(2);
        catchUp(2);
        assertSettledOn(1, 2);
    }

    @Test
    void aMoveWaitsUntilItsTargetMeetsTheMinimumWhichASettingMayLower() {
        startOn(1, 2, 3);
        set("min.insync.replicas", "3");
        die(2, 3);
        moveTo(1, 2, 4);
        catchUp(4);
        assertThat(state().replicas()).containsExactly(1, 2, 3, 4);

        set("min.insync.replicas", "2");

        assertSettledOn(1, 2, 4);
    }

    @Test
    void theLastGoodCopyStaysWhileItsNodeIsDead() {
        startOn(1, 2);
        die(2, 1);
        comeBack(2);

        moveTo(2);

        assertThat(state().eligible()).containsExactly(1);
        assertThat(state().hasLeader()).isFalse();
    }

    @Test
    void cancellingOrReplacingAMoveDropsWhatItHadAdded() {
        startOn(1, 2, 3);
        moveTo(1, 2, 4);

        moveTo(1, 2, 5);
        assertThat(state().replicas()).containsExactly(1, 2, 3, 5);

        die(2, 3);
        moveTo(1, 2, 3);
        assertSettledOn(1, 2, 3);
    }

    @Test
    void cancellingWaitsWhileOnlyAnAddedReplicaHasEverything() {
        startOn(1);
        moveTo(2, 3);
        catchUp(2);
        die(1);

        moveTo(1);
        assertThat(state().replicas()).containsExactly(1, 2);
        assertThat(state().leader()).isEqualTo(2);

        comeBack(1);
        catchUp(1);
        assertSettledOn(1);
        assertThat(state().leader()).isEqualTo(1);
    }

    @Test
    void theSameNodesInAnotherOrderTakeEffectAtOnceAndARepeatChangesNothing() {
        startOn(1, 2, 3);
        die(3);

        moveTo(3, 2, 1);
        ClusterImage reordered = image;
        moveTo(3, 2, 1);

        assertSettledOn(3, 2, 1);
        assertThat(state().leader()).isEqualTo(1);
        assertThat(image).isSameAs(reordered);
    }

    @Test
    void badOrStaleMovesAreRefusedEachOnItsOwn() {
        startOn(1);

        var moves = new MoveReplicas(List.of(
                new Move(ID, 0, List.of(), 1, true),
                new Move(ID, 0, List.of(2, 2), 2, true),
                new Move(ID, 0, List.of(9), 1, true),
                new Move(new PartitionId(ID.topicId(), 1), 0, List.of(2), 1, true),
                new Move(ID, 0, List.of(2), 1, true),
                new Move(ID, 0, List.of(3), 1, true)));

        assertThat(commit(moves))
                .extracting(Outcome::error)
                .containsExactly(
                        Errors.INVALID_REPLICA_ASSIGNMENT,
                        Errors.INVALID_REPLICA_ASSIGNMENT,
                        Errors.INVALID_REPLICA_ASSIGNMENT,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION,
                        Errors.NONE,
                        Outcome.STALE.error());
        assertThat(moves.replyToRepeat(commit(moves), image).get(4)).isEqualTo(Outcome.DONE);
    }

    @Test
    void droppingANodeOfTheTargetKeepsAnOutgoingReplicaInItsPlace() {
        startOn(1, 2, 3);
        moveTo(1, 2, 4);

        drop(4);

        assertSettledOn(1, 2, 3);
    }

    @Test
    void aDroppedNodeIsNoLongerNeededForTheMinimumButIsStillWanted() {
        startOn(1, 2, 3);
        set("min.insync.replicas", "3");
        die(1);

        drop(1);

        assertSettledOn(2, 3);
        assertThat(state().minInSync()).isEqualTo(2);
        assertThat(state().assignment().wantedReplicas()).isEqualTo(3);
    }

    @Test
    void withTheLastGoodCopyDroppedTheOthersAreComparedOrThePartitionStartsEmpty() {
        startOn(1);
        moveTo(1, 2);
        die(1);

        drop(1);
        assertSettledOn(2);
        assertThat(state().lastMembers()).containsExactly(2);

        drop(2);
        assertSettledOn(6);
        assertThat(state().leader()).isEqualTo(6);
    }

    @Test
    void aDamagedOnlyCopyKeepsItsClaimAlthoughAnotherIsBeingAdded() {
        startOn(1);
        moveTo(1, 2);

        commit(new ReportDamage(1, image.node(1).incarnation(), List.of(ID)));

        assertThat(state().candidates()).containsExactly(1);
    }

    @Test
    void aLowerMinimumDoesNotLeaveACrashedReplicaAsTheOnlyCandidate() {
        startOn(1, 2, 3);
        die(3, 2);
        commit(new RegisterNode(InMemoryCluster.node(1, image.node(1).epoch() + 1), false));

        set("min.insync.replicas", "1");
        assertThat(state().candidates()).containsExactly(1, 2);

        moveTo(1, 2, 4);
        assertThat(state().candidates()).containsExactly(1, 2);
        assertThat(state().hasLeader()).isFalse();
    }

    @Test
    void aDrainedNodeIsElectedOnlyIfNobodyElseCanBe() {
        startOn(1, 2, 3);
        image = image.withStanding(2, Standing.ORDINARY.withDrain(Standing.Drain.OPERATOR));

        die(1);
        assertThat(state().leader()).isEqualTo(3);

        die(3);
        assertThat(state().leader()).isEqualTo(2);
    }
}
