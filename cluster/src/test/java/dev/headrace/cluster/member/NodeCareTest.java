package dev.headrace.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.command.ReportDamage;
import dev.headrace.cluster.command.ResumeNode;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the cluster does by itself about nodes that are dead, drained or failing. Node 1 starts as the controller. */
class NodeCareTest {
    private static final long HEAL_AFTER_MS = 5000;

    private final Stage stage = new Stage();

    private void pass(long durationMs) {
        stage.clock.advanceMs(durationMs);
    }

    private ClusterImage image() {
        return stage.committed.image();
    }

    private void healAfter(long ms) {
        Map<String, String> given = image().settings().given();
        stage.commit(new AlterClusterSettings(given, Map.of("node.heal.after.ms", String.valueOf(ms))))
                .reply()
                .require();
    }

    private void damage(int nodeId, int index) {
        var unused = stage.node(nodeId)
                .member
                .submit(new ReportDamage(
                        nodeId,
                        image().node(nodeId).incarnation(),
                        List.of(image().topic(Topic.OFFSETS).partitionId(index))));
        pass(500);
    }

    @Test
    void aDeadNodeIsHealedOnTimeWhoeverIsTheController() {
        healAfter(2 * NodeCare.GRACE_MS);
        long diedAtMs = stage.clock.wallClockMs();
        stage.node(3).kill();
        pass(1000);
        assertThat(image().standing(3).lastSeenAtMs()).isBetween(diedAtMs - Uplink.HEARTBEAT_INTERVAL_MS, diedAtMs);

        pass(NodeCare.GRACE_MS / 2);
        stage.elect(2);
        pass(3 * NodeCare.GRACE_MS / 2 - 2000);
        assertThat(image().standing(3).healing()).isFalse();
        pass(2000);

        assertThat(image().standing(3).healing()).isTrue();
        assertThat(image().audit().entries().toString()).contains("node.heal", "node 3");
    }

    @Test
    void theLastNodeComesBackFromADeathThatWasDeclaredBeforeTheOthersLeft() {
        for (int id = 2; id <= 3; id++) {
            stage.node(id).kill();
            pass(1000);
            stage.commit(new ForgetNodes(
                            List.of(NodeEpoch.of(image().node(id))), stage.clock.wallClockMs(), true, true))
                    .reply()
                    .require();
        }
        stage.commit(new MarkDead(1, image().node(1).epoch())).reply().require();

        pass(1000);

        assertThat(image().node(1).isAlive()).isTrue();
    }

    @Test
    void aNewControllerFirstGivesTheNodeTimeToStart() {
        healAfter(HEAL_AFTER_MS);
        stage.node(3).kill();
        pass(1000);
        stage.elect(-1);
        pass(2 * HEAL_AFTER_MS);

        stage.elect(2);
        pass(HEAL_AFTER_MS - 500);
        assertThat(image().standing(3).healing()).isFalse();
        pass(1000);

        assertThat(image().standing(3).healing()).isTrue();
    }

    @Test
    void healingSkipsADrainedNodeAndCanBeSwitchedOff() {
        healAfter(HEAL_AFTER_MS);
        stage.commit(new DrainNode(3));
        stage.node(3).kill();
        pass(2 * HEAL_AFTER_MS);
        assertThat(image().standing(3).healing()).isFalse();

        healAfter(-1);
        stage.commit(new ResumeNode(3));
        pass(1000);
        assertThat(image().standing(3).healing()).isFalse();

        healAfter(HEAL_AFTER_MS);
        pass(1000);
        assertThat(image().standing(3).healing()).isTrue();
    }

    @Test
    void aRackThatIsAllDownIsLeftAlone() {
        healAfter(HEAL_AFTER_MS);
        stage.node(3).kill();
        ClusterNode node = image().node(3);
        stage.commit(new RegisterNode(
                new ClusterNode(3, node.epoch() + 1, node.directoryId(), "a", node.addresses(), node.formatLevels()),
                true));

        pass(3 * HEAL_AFTER_MS);

        assertThat(image().standing(3).lastSeenAtMs()).isPositive();
        assertThat(image().standing(3).healing()).isFalse();
    }

    @Test
    void aDrainedNodePassesOnALeadershipAsSoonAsItCan() {
        var topic = new NewTopic(stage.committed.freshId(), "orders", false, false, Map.of(), List.of(List.of(2, 3)));
        var id = new PartitionId(topic.id(), 0);
        stage.commit(new CreateTopics(List.of(topic), 100));
        changeInSync(id, List.of(2), List.of());
        stage.commit(new DrainNode(2));
        pass(1000);
        assertThat(image().partition(id).leader()).isEqualTo(2);

        changeInSync(id, List.of(2, 3), List.of(NodeEpoch.of(image().node(3))));
        pass(1000);
        assertThat(image().partition(id).leader()).isEqualTo(3);

        pass(2 * PreferredLeaders.STEADY_MS);
        assertThat(image().partition(id).leader()).isEqualTo(3);
    }

    private void changeInSync(PartitionId id, List<Integer> inSync, List<NodeEpoch> vouched) {
        var state = image().partition(id);
        var change = new ChangeInSync.Change(id, state.leaderEpoch(), state.partitionEpoch(), inSync, vouched);
        stage.commit(new ChangeInSync(List.of(change))).reply().get(0).require();
    }

    @Test
    void aForgottenNodeLeavesTheLivenessRecords() {
        stage.node(3).kill();
        pass(1000);
        assertThat(stage.node(2).member.heartbeatAgesMs()).containsKey(3);

        stage.commit(new ForgetNodes(List.of(NodeEpoch.of(image().node(3))), 1, true, false));
        pass(1000);

        assertThat(image().departure(3).reason()).isEqualTo(Departure.Reason.FORGOTTEN);
        assertThat(stage.node(2).member.heartbeatAgesMs()).containsOnlyKeys(1, 2);
    }

    @Test
    void aNodeDrainsItselfAtItsThirdDamagedReplica() {
        damage(3, 0);
        damage(3, 0);
        damage(3, 1);
        assertThat(image().isServing(3)).isTrue();

        damage(3, 2);

        assertThat(image().standing(3).drain()).isEqualTo(Standing.Drain.DISK_ERRORS);
        stage.commit(new ResumeNode(3));
        pass(1000);
        assertThat(image().isServing(3)).isTrue();
    }

    @Test
    void aSecondNodeWithAFailedDiskWaitsUntilTheCapAllows() {
        stage.node(2).member.diskFailed();
        pass(500);
        stage.node(3).member.diskFailed();
        pass(1000);
        assertThat(List.of(image().isServing(2), image().isServing(3))).containsExactly(false, true);

        stage.commit(new ResumeNode(2));
        pass(1000);

        assertThat(List.of(image().isServing(2), image().isServing(3))).containsExactly(true, false);
    }
}
