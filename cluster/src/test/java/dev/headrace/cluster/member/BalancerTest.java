package dev.headrace.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.command.ResumeNode;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** Stories of three members, of which node 1 starts as the controller. Nothing catches up unless the story says so. */
class BalancerTest {
    private static final long GIB = 1 << 30;

    private final Stage stage = new Stage();

    private void pass(long durationMs) {
        stage.clock.advanceMs(durationMs);
    }

    private PartitionId create(Integer... replicas) {
        var topic =
                new NewTopic(stage.committed.freshId(), "orders", false, false, Map.of(), List.of(List.of(replicas)));
        stage.commit(new CreateTopics(List.of(topic), 100));
        return new PartitionId(topic.id(), 0);
    }

    private PartitionState orders() {
        return stage.committed.image().topic("orders").partition(0);
    }

    private void hold(int nodeId, PartitionId partition, long sizeBytes) {
        stage.node(nodeId).load = new NodeLoad(100 * GIB, 100 * GIB - sizeBytes, Map.of(partition, sizeBytes));
    }

    private void remove(int nodeId) {
        stage.commit(new RemoveNodes(List.of(nodeId), 1)).reply().require();
    }

    private MoveReport reportOn(int nodeId) {
        CompletableFuture<MoveReport> report = stage.node(nodeId).member.moveReport();
        pass(MoveQuestions.TIMEOUT_MS);
        return report.getNow(null);
    }

    /** The offsets topic is made to fit on two nodes, so that one can be removed. */
    private PartitionId oneReplicaOnLeavingNode3() {
        stage.commit(new AlterClusterSettings(Map.of(), Map.of("default.replication.factor", "2")));
        PartitionId id = create(3);
        hold(3, id, 4 * GIB);
        pass(2 * LoadReports.INTERVAL_MS);
        remove(3);
        pass(1000);
        return id;
    }

    private MoveReport.Progress progressOn(int nodeId) {
        return reportOn(nodeId).moving().stream()
                .filter(move -> move.topic().equals("orders"))
                .findAny()
                .orElseThrow();
    }

    @Test
    void anyNodeTellsHowFarAMoveHasComeAlsoUnderANewController() {
        PartitionId id = oneReplicaOnLeavingNode3();
        int target = orders().assignment().target().get(0);
        hold(target, id, GIB);
        pass(2 * LoadReports.INTERVAL_MS);
        var progress = new MoveReport.Progress("orders", 0, List.of(3), List.of(target), false, GIB, 4 * GIB);

        assertThat(progressOn(2)).isEqualTo(progress);
        assertThat(reportOn(3).emptying(3).bytesLeft()).isEqualTo(3 * GIB);

        stage.elect(2);
        pass(1000);
        assertThat(progressOn(1)).isEqualTo(progress);
    }

    @Test
    void withoutAControllerTheImageStillShowsTheMoves() {
        oneReplicaOnLeavingNode3();
        stage.elect(-1);

        assertThat(reportOn(2).measured()).isFalse();
        assertThat(progressOn(2).totalBytes()).isZero();
    }

    @Test
    void aMoveOutwaitsAShortAbsenceOfItsTargetButNotALongOne() {
        oneReplicaOnLeavingNode3();
        int target = orders().assignment().target().get(0);
        int other = 3 - target;
        stage.elect(other);
        stage.node(target).kill();

        pass(Balancer.GIVE_UP_MS - 1000);
        assertThat(orders().assignment().target()).containsExactly(target);
        pass(5000);
        assertThat(orders().assignment().target()).containsExactly(other);
    }

    @Test
    void fullDisksAreReportedAndTheMoveStartsOnceThereIsRoom() {
        stage.node(1).load = new NodeLoad(100 * GIB, GIB, Map.of());
        stage.node(2).load = new NodeLoad(100 * GIB, GIB, Map.of());
        oneReplicaOnLeavingNode3();
        assertThat(reportOn(2).obstacles()).contains(new Obstacle(Obstacle.Cause.NO_ROOM, 3, 1, List.of("orders-0")));

        stage.node(2).load = new NodeLoad(100 * GIB, 50 * GIB, Map.of());
        pass(Balancer.LOADS_INTERVAL_MS + 2000);

        assertThat(orders().assignment().target()).containsExactly(2);
        assertThat(reportOn(2).obstacles()).isEmpty();
    }

    @Test
    void itPlansOnlyAfterAChangeAndASlowPlanHoldsUpNothing() {
        pass(Balancer.LOADS_INTERVAL_MS);
        List<Runnable> plans = new ArrayList<>();
        stage.node(1).member.planOn(plans::add);
        pass(60_000);
        assertThat(plans).isEmpty();

        create(2, 3);
        pass(1000);
        stage.node(2).kill();
        pass(1000);

        assertThat(plans).hasSize(1);
        assertThat(orders().leader()).isEqualTo(3);
    }

    @Test
    void aDrainedNodeLeadsNothingOnceAnotherCanAndGetsItsShareBackOnResuming() {
        stage.commit(new AlterClusterSettings(Map.of(), Map.of("balance.paused", "true")));
        create(2, 3);
        stage.commit(new DrainNode(3));
        stage.commit(new DrainNode(2));
        pass(10_000);
        assertThat(orders().leader()).isEqualTo(2);

        stage.commit(new ResumeNode(3));
        pass(10_000);
        assertThat(orders().leader()).isEqualTo(3);

        stage.commit(new ResumeNode(2));
        pass(1000);
        assertThat(orders().leader()).isEqualTo(2);
    }

    @Test
    void afterTheFirstLoadOnlyChangesAreSent() {
        var kept = new PartitionId(Uuid.ONE_UUID, 0);
        var gone = new PartitionId(Uuid.ONE_UUID, 1);
        Stage.Actor node = stage.node(2);
        var reports = new LoadReports(() -> node);
        node.load = new NodeLoad(GIB, 1000, Map.of(kept, 5L, gone, 7L));
        assertThat(reports.next(0)).isNull();

        reports.start(0);
        assertThat(reports.next(0)).isEqualTo(new Message.Load(true, node.load));
        node.load = new NodeLoad(GIB, 2000, Map.of(kept, 5L, gone, 7L));
        assertThat(reports.next(1000)).isNull();
        node.load = new NodeLoad(GIB, 2000, Map.of(kept, 5L));
        assertThat(reports.next(2000)).isEqualTo(new Message.Load(false, new NodeLoad(GIB, 2000, Map.of(gone, 0L))));
    }

    @Test
    void aMoveToADiskThatFillsUpIsSentElsewhere() {
        oneReplicaOnLeavingNode3();
        int target = orders().assignment().target().get(0);

        stage.node(target).load = new NodeLoad(100 * GIB, 0, Map.of());
        pass(3 * LoadReports.INTERVAL_MS);
        assertThat(stage.committed.image().standing(target).nearlyFull()).isTrue();
        assertThat(orders().replicas()).containsExactly(3, 3 - target);

        stage.node(target).load = new NodeLoad(100 * GIB, 1, Map.of());
        pass(3 * LoadReports.INTERVAL_MS);
        assertThat(stage.committed.image().standing(target).nearlyFull()).isFalse();
    }
}
