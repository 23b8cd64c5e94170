package dev.headrace.cluster.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RemoveNodes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ReassignmentsTest {
    private final InMemoryCluster cluster = new InMemoryCluster(4, Map.of());

    ReassignmentsTest() {
        var request =
                new TopicRequest("orders", -1, -1, List.of(new TopicRequest.Assignment(0, List.of(1, 2))), List.of());
        cluster.topics()
                .create(List.of(request), cluster.operator())
                .join()
                .get(0)
                .outcome()
                .require();
    }

    private CompletableFuture<List<Outcome>> reassign(boolean mayResize, List<Integer> target) {
        return Reassignments.alter(
                List.of(new Reassignments.Request("orders", 0, target)), mayResize, cluster.operator());
    }

    private Errors errorOf(boolean mayResize, List<Integer> target) {
        return reassign(mayResize, target).join().get(0).error();
    }

    private PartitionState orders() {
        return cluster.image().topic("orders").partition(0);
    }

    @Test
    void onlyNodesThatAnOperatorChoseAreManual() {
        cluster.topics().grow("orders", 2, null, cluster.operator()).join().require();
        cluster.topics()
                .grow("orders", 3, List.of(List.of(3, 4)), cluster.operator())
                .join()
                .require();

        assertThat(cluster.image().topic("orders").partitions())
                .extracting(state -> state.assignment().manual())
                .containsExactly(true, false, true);
    }

    @Test
    void aMoveCanBeReplacedAndCancelled() {
        assertThat(errorOf(true, List.of(3, 2, 4))).isEqualTo(Errors.NONE);
        assertThat(orders().assignment()).isEqualTo(new Assignment(3, true, List.of(3, 2, 4), List.of(3, 4)));

        assertThat(errorOf(false, List.of(1, 3))).isEqualTo(Errors.INVALID_REPLICATION_FACTOR);
        assertThat(errorOf(false, List.of(1, 2, 3))).isEqualTo(Errors.NONE);
        assertThat(errorOf(false, null)).isEqualTo(Errors.NONE);

        assertThat(orders().replicas()).containsExactly(1, 2);
        assertThat(orders().assignment()).isEqualTo(Assignment.settled(2, true));
        assertThat(errorOf(true, null)).isEqualTo(Errors.NO_REASSIGNMENT_IN_PROGRESS);
    }

    @Test
    void cancellingTheBalancersMoveLeavesThePartitionItsToRepair() {
        var refill =
                new MoveReplicas.Move(cluster.image().topic("orders").partitionId(0), -1, List.of(1, 2, 3), 3, false);
        cluster.submit(new MoveReplicas(List.of(refill))).join().get(0).require();

        assertThat(errorOf(false, null)).isEqualTo(Errors.NONE);

        assertThat(orders().replicas()).containsExactly(1, 2);
        assertThat(orders().assignment()).isEqualTo(Assignment.settled(3, false));
    }

    @Test
    void aLeavingNodeGetsNoNewReplica() {
        cluster.submit(new RemoveNodes(List.of(4), 1)).join().require();

        assertThat(reassign(true, List.of(1, 4)).join().get(0).message()).contains("node 4 is being emptied");
    }

    @Test
    void aRequestThatAnotherChangeOvertookIsDecidedAgain() {
        cluster.holdCommits();
        var first = reassign(true, List.of(1, 3));
        var second = reassign(true, List.of(1, 4));
        cluster.releaseCommits();

        assertThat(List.of(first.join(), second.join())).containsOnly(List.of(Outcome.DONE));
        assertThat(orders().assignment().target()).containsExactly(1, 4);
    }

    @Test
    void aRequestMayBeLargerThanACommand() {
        cluster.createTopic("wide", 2100);

        var outcomes = Reassignments.alter(
                        IntStream.rangeClosed(0, 2100)
                                .mapToObj(index -> new Reassignments.Request("wide", index, List.of(4, 3, 2)))
                                .toList(),
                        false,
                        cluster.operator())
                .join();

        assertThat(outcomes.subList(0, 2100)).containsOnly(Outcome.DONE);
        assertThat(outcomes.get(2100).error()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(cluster.image().topic("wide").partitions())
                .allMatch(state -> state.intendedReplicas().equals(List.of(4, 3, 2)));
    }
}
