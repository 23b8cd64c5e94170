package dev.headrace.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Liveness;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.LeaderAdmin;
import dev.headrace.protocol.PartitionId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** Stories of three members, of which node 1 starts as the controller. */
class MemberTest {
    private final Stage stage = new Stage();

    private void pass(long durationMs) {
        stage.clock.advanceMs(durationMs);
    }

    private ClusterNode node(int id) {
        return stage.committed.image().node(id);
    }

    private CreateTopics creation(Map<String, String> settings) {
        return new CreateTopics(
                List.of(new NewTopic(
                        stage.committed.freshId(), "orders", false, false, settings, List.of(List.of(2, 3, 1)))),
                100);
    }

    private PartitionId create(Map<String, String> settings) {
        stage.commit(creation(settings));
        return stage.committed.image().topic("orders").partitionId(0);
    }

    private PartitionState orders() {
        return stage.committed.image().topic("orders").partition(0);
    }

    /** The nodes come back before anyone has missed them. */
    private void powerCut(LogEnd... ends) {
        IntStream.rangeClosed(1, 3).forEach(id -> stage.node(id).kill());
        IntStream.rangeClosed(1, 3).forEach(id -> stage.start(id, Member.UNCLEAN).logEnd = ends[id - 1]);
    }

    private static LogEnd end(int epoch, long offset) {
        return new LogEnd(epoch, offset, false);
    }

    @Test
    void aHealthyClusterCommitsNothingAndEveryNodeKnowsTheHeartbeatAges() {
        ClusterImage before = stage.committed.image();

        pass(60_000);

        assertThat(stage.committed.image()).isSameAs(before);
        assertThat(stage.node(3).member.controllerId()).isEqualTo(1);
        assertThat(stage.node(3).member.heartbeatAgesMs())
                .containsOnlyKeys(1, 2, 3)
                .allSatisfy((id, ageMs) -> assertThat(ageMs).isBetween(0L, 500L));
    }

    @Test
    void aKilledNodeIsDeadWithoutWaitingForSilence() {
        create(Map.of());

        stage.node(2).kill();
        pass(Member.TICK_MS);

        assertThat(node(2).isDead()).isTrue();
        assertThat(orders().leader()).isEqualTo(3);
    }

    @Test
    void aNewControllerFindsItsKilledPredecessorAtOnceAndGivesTheOthersTime() {
        stage.node(1).kill();
        stage.node(3).pause();
        stage.elect(-1);
        pass(10_000);

        stage.elect(2);
        pass(0);
        assertThat(node(1).isDead()).isTrue();

        pass(1900);
        assertThat(node(3).isAlive()).isTrue();
    }

    @Test
    void aSilentNodeIsDeadAfterTheTimeoutAndReturnsAsTheSameRun() {
        ClusterNode before = node(2);
        stage.node(2).pause();
        pass(1700);
        assertThat(node(2)).isEqualTo(before);
        pass(500);
        assertThat(node(2).isDead()).isTrue();

        stage.node(2).resume();
        pass(500);

        assertThat(node(2)).isEqualTo(before.died().returned());
    }

    @Test
    void aPausedControllerBlamesNobody() {
        ClusterImage before = stage.committed.image();
        stage.node(2).mute = true;
        pass(1500);
        stage.node(1).pause();
        pass(30_000);

        stage.node(1).resume();
        pass(1500);

        assertThat(stage.committed.image()).isSameAs(before);
    }

    @Test
    void aNodeThatGetsNoMetadataIsDeadUntilItDoes() {
        stage.node(2).behind = true;
        create(Map.of());
        pass(20_000);
        assertThat(node(2).isDead()).isTrue();

        stage.node(2).behind = false;
        stage.node(2).catchUp();
        pass(500);

        assertThat(node(2).isAlive()).isTrue();
    }

    @Test
    void aCreationReturnsOnceEveryLiveNodeHasTheTopic() {
        stage.node(3).behind = true;
        var created = stage.node(2).member.submit(creation(Map.of()));
        pass(1000);
        assertThat(created).isNotDone();

        stage.node(3).behind = false;
        stage.node(3).catchUp();
        pass(0);

        assertThat(created).isCompletedWithValue(List.of(Outcome.DONE));
    }

    @Test
    void aSlowNodeDelaysACreationOnlySoLong() {
        stage.node(3).behind = true;
        var created = stage.node(2).member.submit(creation(Map.of()));

        pass(Controller.MAX_APPLY_WAIT_MS + Member.TICK_MS);

        assertThat(created).isCompletedWithValue(List.of(Outcome.DONE));
    }

    @Test
    void commandsWhoseRepliesDiedWithTheControllerAreRepeatedHarmlessly() {
        PartitionId orders = create(Map.of());
        stage.node(1).losesReplies = true;
        var block = stage.node(3).member.submit(new AllocateProducerIds(10));
        var grown = stage.node(3).member.submit(new AddPartitions(orders.topicId(), 1, List.of(List.of(1, 2, 3)), 100));
        pass(100);

        stage.node(1).kill();
        stage.elect(2);
        pass(500);

        assertThat(block).isCompletedWithValue(10L);
        assertThat(grown).isCompletedWithValue(Outcome.DONE);
        assertThat(stage.node(3).image().topic("orders").partitions()).hasSize(2);
    }

    @Test
    void aRepeatedRegistrationStaysClean() {
        create(Map.of("durability", "page-cache"));
        stage.node(1).losesReplies = true;
        stage.node(2).kill();
        Stage.Actor restarted = stage.start(2, node(2).incarnation());
        pass(0);

        stage.elect(3);
        pass(500);

        assertThat(restarted.registered).isCompletedWithValue(node(2));
        assertThat(orders().inSync()).contains(2);
    }

    @Test
    void aCleanStopOfAnEarlierRunCountsForNothingEvenOnAStaleImage() {
        create(Map.of());
        stage.node(2).kill();

        Stage.Actor restored = stage.start(2, 1, 0);
        pass(0);

        assertThat(restored.registered).isCompletedWithValue(node(2));
        assertThat(orders().unverified()).containsExactly(2);
    }

    @Test
    void withoutAQuorumChangesAndStoppingEndInTimeButRegistrationWaits() {
        stage.elect(-1);
        var change = stage.node(2).member.submit(new AllocateProducerIds(1));
        var retired = stage.node(2).member.retire();
        stage.node(3).kill();
        Stage.Actor restarted = stage.start(3, Member.UNCLEAN);

        pass(Member.RETIRE_TIMEOUT_MS);
        assertThat(retired).isCompletedWithValue(false);
        pass(Submissions.TIMEOUT_MS);
        assertThat(change).isCompletedExceptionally();

        stage.elect(1);
        pass(500);
        assertThat(restarted.registered).isCompleted();
        assertThat(node(2).liveness()).isEqualTo(Liveness.STOPPING);
    }

    @Test
    void aStoppingNodeHandsOverAndLeavesNothingRunning() {
        create(Map.of());
        var retired = stage.node(2).member.retire();
        pass(0);
        assertThat(retired).isCompletedWithValue(true);
        assertThat(stage.node(3).image().topic("orders").partition(0).leader()).isEqualTo(3);

        stage.elect(-1);
        var waiting = stage.node(2).member.submit(new AllocateProducerIds(1));
        pass(0);
        IntStream.rangeClosed(1, 3).forEach(id -> stage.node(id).member.close());
        pass(0);

        assertThat(waiting).isCompletedExceptionally();
        assertThat(stage.clock.pendingTasks()).isZero();
    }

    @Test
    void afterAPowerCutTheHighestUndamagedLogLeads() {
        create(Map.of());

        powerCut(end(2, 5), new LogEnd(3, 50, true), end(1, 9));
        pass(500);

        assertThat(orders().leader()).isEqualTo(1);
    }

    @Test
    void ofTwoEqualLogsTheOneThatKnowsItsProducersLeads() {
        create(Map.of());

        powerCut(new LogEnd(2, 5, false, true), end(2, 5), end(2, 4));
        pass(500);

        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void aCandidateThatDoesNotAnswerIsWaitedForButNotForEver() {
        create(Map.of());

        powerCut(end(0, 5), null, end(0, 9));
        pass(Comparisons.PATIENCE_MS - 500);
        assertThat(orders().hasLeader()).isFalse();
        pass(1500);

        assertThat(orders().leader()).isEqualTo(3);
    }

    @Test
    void aMajorityThatIsBackFromAPowerCutServesWithoutTheRest() {
        create(Map.of());

        powerCut(end(0, 5), end(0, 9), null);
        stage.node(3).kill();
        pass(500);

        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void aMajorityThatIsSlowToRecoverStillServesWithoutTheRest() {
        create(Map.of());
        stage.node(3).pause();
        // It answers probes, but no heartbeat comes from it.
        stage.node(2).mute = true;
        stage.elect(-1);
        pass(500);
        stage.elect(1);
        pass(3000);
        assertThat(orders().eligible()).containsExactly(2);

        for (int id = 1; id <= 2; id++) {
            stage.node(id).kill();
            stage.start(id, Member.UNCLEAN).logEnd = end(0, 5);
        }
        pass(500);

        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void aReplicaThatMayHaveCutOffItsLastWriteWaitsForTheOtherCopy() {
        loseTheOtherCandidateInAPowerCut();
        pass(60_000);
        assertThat(orders().hasLeader()).isFalse();

        stage.start(2, Member.UNCLEAN).logEnd = end(0, 9);
        pass(500);

        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void anOperatorCanGiveUpOnTheOtherCopy() {
        PartitionId orders = loseTheOtherCandidateInAPowerCut();

        Member asked = stage.node(3).member;
        var elected = new LeaderAdmin(asked).electUnclean(List.of(orders), InMemoryCluster.operatorOf(asked));
        pass(0);

        assertThat(elected).isCompletedWithValue(Map.of(orders, Outcome.DONE));
        assertThat(orders().leader()).isEqualTo(1);
        assertThat(orders().candidates()).containsExactly(1);
    }

    /** Node 3 fell behind before it, with records that were never acknowledged, and node 2 stays away after it. */
    private PartitionId loseTheOtherCandidateInAPowerCut() {
        PartitionId id = create(Map.of());
        stage.node(3).kill();
        pass(500);
        powerCut(end(0, 5), null, end(1, 3));
        stage.node(2).kill();
        pass(500);
        assertThat(orders().candidates()).containsExactly(2, 1);
        return id;
    }

    @Test
    void neitherASilentNorADamagedCandidateIsAWitness() {
        create(Map.of());

        powerCut(end(0, 5), null, new LogEnd(0, 5, true));
        pass(60_000);
        assertThat(orders().hasLeader()).isFalse();

        stage.node(2).logEnd = end(0, 9);
        pass(Comparisons.PATIENCE_MS);
        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void aLastMemberIsWaitedForUntilAnOperatorSaysOtherwise() {
        PartitionId orders = create(Map.of("durability", "page-cache"));
        powerCut(end(0, 5), null, end(0, 9));
        pass(60_000);
        assertThat(orders().hasLeader()).isFalse();

        Member asked = stage.node(2).member;
        var elected = new LeaderAdmin(asked).electUnclean(List.of(orders), InMemoryCluster.operatorOf(asked));
        pass(0);

        assertThat(elected).isCompletedWithValue(Map.of(orders, Outcome.DONE));
        assertThat(orders().leader()).isEqualTo(3);
    }

    @Test
    void theHighestLastMemberLeadsOnceAllHaveReported() {
        create(Map.of("durability", "page-cache"));

        powerCut(end(0, 5), end(0, 7), end(0, 9));
        pass(500);

        assertThat(orders().inSync()).containsExactly(3);
    }

    @Test
    void leadershipReturnsToASteadyPreferredReplicaUnlessThatIsSwitchedOff() {
        PartitionId id = create(Map.of());
        Map<String, String> off = Map.of("auto.leader.rebalance.enable", "false");
        Runnable restartAndCatchUp = () -> {
            stage.node(2).kill();
            stage.start(2, Member.UNCLEAN);
            pass(0);
            stage.commit(new ChangeInSync(List.of(new ChangeInSync.Change(
                    id,
                    orders().leaderEpoch(),
                    orders().partitionEpoch(),
                    List.of(1, 2, 3),
                    List.of(NodeEpoch.of(node(2)))))));
        };
        restartAndCatchUp.run();
        pass(PreferredLeaders.STEADY_MS - 500);
        assertThat(orders().leader()).isEqualTo(3);
        pass(2000);
        assertThat(orders().leader()).isEqualTo(2);

        stage.commit(new AlterClusterSettings(Map.of(), off));
        restartAndCatchUp.run();
        pass(60_000);
        assertThat(orders().leader()).isEqualTo(3);
    }

    @Test
    void tooLargeACommandOrTooManyAreRefused() {
        Member member = stage.node(2).member;
        var huge = new DeleteTopics(Collections.nCopies(100_000, Uuid.ONE_UUID));
        assertThatThrownBy(() -> member.submit(huge).join()).hasMessageContaining("split it up");

        stage.elect(-1);
        var changes = Stream.generate(() -> member.submit(new AllocateProducerIds(1)))
                .limit(Submissions.MAX_WAITING + 1)
                .toList();
        pass(0);

        assertThat(changes)
                .filteredOn(CompletableFuture::isCompletedExceptionally)
                .hasSize(1);
    }
}
