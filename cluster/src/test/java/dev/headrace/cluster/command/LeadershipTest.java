package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Liveness;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ElectLeaders.Basis;
import dev.headrace.protocol.PartitionId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Stories of one partition on nodes 1, 2 and 3, with a minimum of two, told in commands. */
class LeadershipTest {
    private static final int NOBODY = PartitionState.NO_LEADER;

    private final InMemoryCluster cluster = new InMemoryCluster(3, Map.of());
    private final PartitionId id = create("orders", 1);

    private PartitionId create(String name, int partitions) {
        var topic = new NewTopic(
                cluster.freshId(), name, false, false, Map.of(), Collections.nCopies(partitions, List.of(1, 2, 3)));
        commit(new CreateTopics(List.of(topic), 100_000)).get(0).require();
        return new PartitionId(topic.id(), 0);
    }

    private <R> R commit(Command<R> command) {
        return cluster.submit(command).join();
    }

    private PartitionState state() {
        return cluster.image().partition(id);
    }

    private ClusterNode node(int nodeId) {
        return cluster.image().node(nodeId);
    }

    private List<NodeEpoch> asNow(Integer... nodeIds) {
        return Stream.of(nodeIds).map(nodeId -> NodeEpoch.of(node(nodeId))).toList();
    }

    private void die(int... nodeIds) {
        IntStream.of(nodeIds)
                .forEach(nodeId ->
                        commit(new MarkDead(nodeId, node(nodeId).epoch())).require());
    }

    private void comeBack(int nodeId) {
        commit(new MarkReturned(nodeId, node(nodeId).epoch())).require();
    }

    private void crashAndRestart(int... nodeIds) {
        for (int nodeId : nodeIds) {
            commit(new RegisterNode(InMemoryCluster.node(nodeId, node(nodeId).epoch() + 1), false))
                    .require();
        }
    }

    private ChangeInSync proposal(List<Integer> inSync, Integer... vouched) {
        return new ChangeInSync(List.of(
                new ChangeInSync.Change(id, state().leaderEpoch(), state().partitionEpoch(), inSync, asNow(vouched))));
    }

    private ElectLeaders election(Basis basis, int leader, Integer... consulted) {
        return new ElectLeaders(
                List.of(new ElectLeaders.Election(id, state().partitionEpoch(), basis, leader, asNow(consulted))));
    }

    private HandOver handOver() {
        return new HandOver(List.of(new HandOver.Led(id, state().leaderEpoch(), state().partitionEpoch())));
    }

    private Errors errorOf(Command<List<Outcome>> command) {
        return commit(command).get(0).error();
    }

    private void assertState(int leader, List<Integer> inSync, List<Integer> eligible) {
        assertThat(List.of(state().leader(), state().inSync(), state().eligible()))
                .as("leader, in sync, eligible")
                .containsExactly(leader, inSync, eligible);
    }

    @Test
    void aVerdictOnAnEarlierEpochOfANodeDoesNothing() {
        var death = new MarkDead(1, node(1).epoch());
        commit(death);
        var comeback = new MarkReturned(1, node(1).epoch());
        commit(comeback);

        assertThat(commit(death)).isEqualTo(Outcome.STALE);
        die(1);
        assertThat(commit(comeback)).isEqualTo(Outcome.STALE);
        assertThat(node(1).epoch()).isEqualTo(4);
        assertThat(node(1).incarnation()).isEqualTo(1);
    }

    @Test
    void aLeadersDecisionLapsesWhenThePartitionChanges() {
        ChangeInSync late = proposal(List.of(1, 2));
        HandOver lateHandOver = handOver();
        // Even a change to the same set uses up the epoch.
        commit(proposal(List.of(1, 2, 3)));

        assertThat(commit(late)).containsExactly(Outcome.STALE);
        assertThat(commit(lateHandOver)).containsExactly(Outcome.STALE);
        assertState(1, List.of(1, 2, 3), List.of());
    }

    @Test
    void aReplicaJoinsOnlyAsItWasWhenItCaughtUp() {
        commit(proposal(List.of(1, 2)));
        ChangeInSync beforeTheCrash = proposal(List.of(1, 2, 3), 3);
        crashAndRestart(3);

        assertThat(errorOf(beforeTheCrash)).isEqualTo(Errors.INELIGIBLE_REPLICA);
        assertThat(errorOf(proposal(List.of(1, 2, 3)))).isEqualTo(Errors.INVALID_REQUEST);
        assertThat(errorOf(proposal(List.of(2)))).isEqualTo(Errors.INVALID_REQUEST);
        assertThat(errorOf(proposal(List.of(1, 2, 3), 3))).isEqualTo(Errors.NONE);
    }

    @Test
    void anElectionLapsesWhenAConsultedNodeRestarts() {
        crashAndRestart(1, 2, 3);
        ElectLeaders decided = election(Basis.COMPARED, 2, 1, 2, 3);
        crashAndRestart(3);

        assertThat(commit(decided)).containsExactly(Outcome.STALE);
    }

    @Test
    void onlyAReplicaWhoseRemovalBreaksTheMinimumStaysEligible() {
        die(3, 2);
        assertState(1, List.of(1), List.of(2));

        die(1);
        comeBack(3);
        assertState(NOBODY, List.of(), List.of(1, 2));
        assertThat(errorOf(election(Basis.COMPARED, 3, 3))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);

        comeBack(2);
        assertState(2, List.of(2), List.of(1));
    }

    @Test
    void whateverMeetsTheMinimumClearsTheEligible() {
        commit(proposal(List.of(1)));
        assertState(1, List.of(1), List.of(2, 3));
        commit(proposal(List.of(1, 3), 3));
        assertState(1, List.of(1, 3), List.of());

        commit(proposal(List.of(1)));
        crashAndRestart(1);
        assertState(3, List.of(1, 3), List.of());

        commit(proposal(List.of(3)));
        cluster.alterTopic("orders", Map.of("min.insync.replicas", "1"));
        assertState(3, List.of(3), List.of());
        assertThat(state().unverified()).isEmpty();
    }

    @Test
    void afterAnUncleanStopAReplicaLeadsOnlyOnceComparedOrVouchedFor() {
        crashAndRestart(1, 2, 3);
        assertState(NOBODY, List.of(1, 2, 3), List.of());
        cluster.restart(1);
        assertThat(state().hasLeader())
                .as("a clean stop proves nothing about the one before")
                .isFalse();

        commit(election(Basis.COMPARED, 2, 1, 2, 3));
        assertThat(errorOf(election(Basis.PREFERRED, 1, 1))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);

        commit(proposal(List.of(1, 2, 3), 1));
        commit(election(Basis.PREFERRED, 1, 1));
        assertState(1, List.of(1, 2, 3), List.of());
        assertThat(state().unverified()).containsExactly(3);
    }

    @Test
    void anUnverifiedReplicaIsNotElectedOnItsOwnWordNorOnThatOfOneThatFellBehind() {
        commit(proposal(List.of(1, 2)));
        crashAndRestart(1, 2, 3);

        assertThat(errorOf(election(Basis.COMPARED, 1, 1))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
        assertThat(errorOf(election(Basis.COMPARED, 1, 1, 1))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
        assertThat(errorOf(election(Basis.COMPARED, 1, 1, 3))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
        assertThat(errorOf(election(Basis.COMPARED, 1, 1, 2))).isEqualTo(Errors.NONE);
    }

    @Test
    void aReplicaThatMayHaveLostUnsyncedRecordsIsNoCandidate() {
        cluster.alterCluster(Map.of("log.durability", "page-cache"));
        cluster.alterTopic("orders", Map.of("durability", "fsync"));

        crashAndRestart(1, 2);
        assertState(3, List.of(3), List.of());
        crashAndRestart(3);
        assertState(NOBODY, List.of(), List.of());

        assertThat(errorOf(election(Basis.LAST_MEMBER, 1, 1, 2))).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
        commit(election(Basis.LAST_MEMBER, 1, 1, 2, 3));
        assertThat(state().lastMembers()).containsExactly(2, 3);
        commit(proposal(List.of(1, 2), 2));
        assertThat(state().lastMembers()).isEmpty();
    }

    @Test
    void aWorkingPartitionForgetsADeadLastMember() {
        cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        crashAndRestart(3);
        assertThat(state().lastMembers()).containsExactly(3);

        die(3);

        assertThat(state().lastMembers()).isEmpty();
    }

    @Test
    void theOnlyCandidateLeadsAtOnceInANewEpoch() {
        cluster.alterTopic("orders", Map.of("durability", "page-cache", "min.insync.replicas", "1"));
        die(2, 3);

        crashAndRestart(1);

        assertState(1, List.of(1), List.of());
        assertThat(state().leaderEpoch()).isEqualTo(1);
    }

    @Test
    void anUncleanElectionEndsTheClaimsOfAllOthers() {
        die(3, 2, 1);
        comeBack(3);

        commit(election(Basis.UNCLEAN, 3, 3));

        assertState(3, List.of(3), List.of());
    }

    @Test
    void aLeaderHandsOverOnlyIfAnotherCandidateIsAlive() {
        die(3, 2);
        assertThat(errorOf(handOver())).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);

        comeBack(2);
        commit(handOver());

        assertState(2, List.of(2), List.of(1));
    }

    @Test
    void aDamagedReplicaIsNotEvenEligible() {
        die(3);

        commit(new ReportDamage(1, node(1).incarnation(), List.of(id)));

        assertState(2, List.of(2), List.of());
    }

    @Test
    void aNodeWhoseStoreFailedIsNotElectedEvenAfterComingBackFromTheDead() {
        die(3, 2);
        commit(new GiveUpLeaderships(1, node(1).incarnation()));
        die(1);
        comeBack(1);

        assertThat(node(1).liveness()).isEqualTo(Liveness.STOPPING);
        assertState(NOBODY, List.of(), List.of(1, 2));
    }

    @Test
    void aNewPartitionStartsWithoutTheDead() {
        die(1);

        PartitionId later = create("later", 1);
        PartitionState created = cluster.image().partition(later);

        assertThat(created.leadership()).isEqualTo(new PartitionState.Leadership(2, 0));
        assertThat(created.inSync()).containsExactly(2, 3);
    }

    @Test
    void oneCommandMovesEveryPartitionOfADeadNode() {
        create("wide", 30_000);

        die(1);

        assertThat(cluster.image().topic("wide").partitions()).allMatch(partition -> partition.leader() == 2);
    }
}
