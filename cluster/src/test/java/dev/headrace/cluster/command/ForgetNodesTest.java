package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.ImageFormat;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ForgetNodesTest extends NodeStory {
    private static final long LATER_MS = DIED_AT_MS + ForgetNodes.QUIET_MS;

    private ForgetNodes forget(int... nodeIds) {
        return new ForgetNodes(allNow(nodeIds), LATER_MS, false, false);
    }

    private ForgetNodes forgetWhateverItCosts(int... nodeIds) {
        return new ForgetNodes(allNow(nodeIds), LATER_MS, true, true);
    }

    private void refusedAsLastCopy(int... nodeIds) {
        refused(forget(nodeIds), Errors.NOT_ENOUGH_REPLICAS, "last good copy of 'orders-0'", "--accept-data-loss");
    }

    @Test
    void aForgottenNodeLeavesNoTraceButItsDeparture() {
        PartitionId id = create("orders", 1, 2, 3);
        die(1);
        ForgetNodes forget = forget(1);

        done(forget);

        assertThat(image().node(1)).isNull();
        assertThat(image().standing(1)).isEqualTo(Standing.ORDINARY);
        assertThat(image().departure(1).reason()).isEqualTo(Departure.Reason.FORGOTTEN);
        assertThat(state(id).replicas()).containsExactly(2, 3);
        assertThat(state(id).leader()).isEqualTo(2);
        assertThat(state(id).assignment().wantedReplicas()).isEqualTo(3);
        changesNothing(forget);
    }

    @Test
    void aSnapshotKeepsWhereTheNodeWas() throws FormatException {
        putInRack("a", 1);
        List<Endpoint> addresses = image().node(1).addresses().all();
        die(1);
        done(forget(1));

        Departure read = ImageFormat.decode(ImageFormat.encode(image())).departure(1);

        assertThat(read.rack()).isEqualTo("a");
        assertThat(read.addresses()).hasSize(3).isEqualTo(addresses);
    }

    @Test
    void aNodeThatIsAliveOrStoppingIsAlwaysRefused() {
        die(3);
        done(new GiveUpLeaderships(2, image().node(2).incarnation()));

        refused(forgetWhateverItCosts(3, 1), Errors.POLICY_VIOLATION, "Node 1 is alive", "node remove 1");
        refused(forgetWhateverItCosts(2), Errors.POLICY_VIOLATION, "Node 2 is alive");
    }

    @Test
    void soIsOneThatCameBackAfterTheCheckEvenIfItHasDiedAgain() {
        die(1);
        ForgetNodes checked = forgetWhateverItCosts(1);

        comeBack(1);
        refused(checked, Errors.POLICY_VIOLATION, "is alive");
        die(1);
        refused(checked, Errors.STALE_BROKER_EPOCH, "has been running since it was checked");
    }

    @Test
    void oneSeenInTheLastMinuteTakesForce() {
        done(new MarkDead(2, now(2).epoch()));
        die(1);

        refused(forget(2), Errors.OPERATION_NOT_ATTEMPTED, "seen 0 s ago", "--force");
        refused(new ForgetNodes(allNow(1), LATER_MS - 1, false, true), Errors.OPERATION_NOT_ATTEMPTED, "seen 59 s ago");

        done(new ForgetNodes(allNow(1, 2), DIED_AT_MS, true, false));
    }

    @Test
    void anUnknownNodeIsRefused() {
        refused(
                new ForgetNodes(List.of(new NodeEpoch(9, 0)), LATER_MS, true, true),
                Errors.BROKER_ID_NOT_REGISTERED,
                "no node 9");
    }

    @Test
    void someNodeMustBeAlive() {
        die(1, 2, 3, 4, 5);

        refused(forgetWhateverItCosts(1), Errors.BROKER_NOT_AVAILABLE, "No node is alive");
    }

    @Test
    void anOnlyReplicaStartsAgainEmptyOnANodeInService() {
        PartitionId id = create("orders", 1);
        done(new DrainNode(2));
        die(1);
        refusedAsLastCopy(1);
        int leaderEpoch = state(id).leaderEpoch();

        done(forgetWhateverItCosts(1));

        assertThat(state(id).leader()).isEqualTo(3);
        assertThat(List.of(state(id).replicas(), state(id).inSync())).containsOnly(List.of(3));
        assertThat(state(id).leaderEpoch()).isGreaterThan(leaderEpoch);
    }

    @Test
    void anEligibleReplicaIsAGoodCopyEvenWhileItIsDown() {
        PartitionId id = create("orders", 1, 2, 3);
        die(3, 2, 1);
        assertThat(state(id).eligible()).containsExactly(1, 2);
        refusedAsLastCopy(1, 2);

        done(forget(1));
        refusedAsLastCopy(2);
        comeBack(2);

        assertThat(state(id).leader()).isEqualTo(2);
    }

    @Test
    void aReplicaThatFellBehindIsNotButLeadsOnceTheLossIsAccepted() {
        PartitionId id = create("orders", 1, 2, 3);
        die(3, 2, 1);
        comeBack(3);
        refusedAsLastCopy(1, 2);

        done(forgetWhateverItCosts(1, 2));

        elects(id, ElectLeaders.Basis.LAST_MEMBER, 3);
    }

    @Test
    void aReplicaThatNobodyHasComparedSinceItsCrashIsNotKnownToBeGood() {
        PartitionId id = create("orders", 1, 2, 3);
        die(3, 2, 1);
        crashAndRestart(2);
        done(forget(3));
        refusedAsLastCopy(1);

        done(forgetWhateverItCosts(1));

        elects(id, ElectLeaders.Basis.COMPARED, 2);
    }

    @Test
    void aLowerMinimumDoesNotCostAWaitingPartitionItsGoodCopy() {
        PartitionId id = create("orders", 1, 2, 3);
        die(3, 2);
        crashAndRestart(1);
        done(new AlterTopicSettings(id.topicId(), Map.of(), Map.of("min.insync.replicas", "1")));

        done(forget(3));

        assertThat(state(id).minInSync()).isEqualTo(1);
        assertThat(state(id).candidates()).containsExactly(1, 2);
        assertThat(state(id).unverified()).containsExactly(1);
        comeBack(2);
        assertThat(state(id).leader()).isEqualTo(2);
    }

    @Test
    void forgettingAnotherNodeStrikesOffNoReplicaThatAwaitsComparison() {
        PartitionId id = create("orders", 1, 2, 3, 4, 5);
        die(5, 4, 3);
        crashAndRestart(2);
        crashAndRestart(1);
        done(new AlterTopicSettings(id.topicId(), Map.of(), Map.of("min.insync.replicas", "1")));

        done(forget(5));

        assertThat(state(id).candidates()).containsExactly(1, 2, 3);
    }

    @Test
    void theMinimumFallsOnlyAsFarAsTheRemainingReplicasCannotMeetIt() {
        PartitionId three = create("three", 1, 2, 3);
        PartitionId five = create("five", 1, 2, 3, 4, 5);
        PartitionId explicit = create("explicit", false, Map.of("min.insync.replicas", "3"), List.of(List.of(1, 2, 3)));
        die(3, 5);

        done(forget(3, 5));
        assertThat(minima(three, five, explicit)).containsExactly(2, 3, 2);

        // Any change of a setting works the minimum out again, with a refill under way or without.
        commit(new MoveReplicas(List.of(new MoveReplicas.Move(three, -1, List.of(1, 2, 4), 3, false))));
        done(new AlterClusterSettings(Map.of(), Map.of("default.replication.factor", "2")));
        assertThat(minima(three, five, explicit)).containsExactly(2, 3, 2);

        die(2);
        done(forget(2));
        assertThat(minima(three, five, explicit)).containsExactly(1, 2, 1);
    }

    private List<Integer> minima(PartitionId... ids) {
        return Stream.of(ids).map(id -> state(id).minInSync()).toList();
    }

    @Test
    void anyOfTheLastMembersMayHaveTheLongestLog() {
        PartitionId id = create("orders", false, Map.of("durability", "page-cache"), List.of(List.of(1, 2, 3)));
        die(3, 2, 1);
        crashAndRestart(1);
        crashAndRestart(2);
        die(1);
        assertThat(state(id).lastMembers()).containsExactly(1, 2);
        done(forget(3));
        refusedAsLastCopy(1);

        done(forgetWhateverItCosts(1));

        elects(id, ElectLeaders.Basis.LAST_MEMBER, 2);
    }

    /** The controller's comparison of logs can now elect this node, and the partition then takes records. */
    private void elects(PartitionId id, ElectLeaders.Basis basis, int leader) {
        var election = new ElectLeaders.Election(id, state(id).partitionEpoch(), basis, leader, allNow(leader));
        assertThat(commit(new ElectLeaders(List.of(election)))).containsExactly(Outcome.DONE);
        PartitionState state = state(id);
        assertThat(state.inSync()).hasSizeGreaterThanOrEqualTo(state.minInSync());
    }
}
