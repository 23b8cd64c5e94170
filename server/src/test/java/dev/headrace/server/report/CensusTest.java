package dev.headrace.server.report;

import static dev.headrace.server.report.Images.partition;
import static dev.headrace.server.report.Images.topic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.server.report.ClusterStatus.Partition;
import dev.headrace.server.report.ClusterStatus.PartitionCounts;
import dev.headrace.server.report.ClusterStatus.Tolerance;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CensusTest {
    private static final Set<Integer> ALL = Set.of(1, 2, 3);
    private static final MoveReport NO_MOVES =
            new MoveReport(true, List.of(), MoveReport.Work.NONE, MoveReport.Work.NONE, List.of(), List.of());

    @Test
    void threeCopiesTakeOneFailureAndOutliveTwo() {
        Census census = census(ALL, partition(1, 1, 2, 3));

        assertThat(census.status(NO_MOVES).failuresTolerated()).isEqualTo(new Tolerance(1, 1, 2, "t"));
        assertThat(canStop(census, 1).canStop()).isTrue();
    }

    @Test
    void aNodeThatDoesNotAnswerIsNotCountedOnBeforeItIsDeclaredDead() {
        Census census = census(Set.of(1, 2), partition(1, 1, 2, 3));

        assertThat(census.status(NO_MOVES).failuresTolerated()).isEqualTo(new Tolerance(0, 0, 1, "t"));
        assertThat(canStop(census, 2).reason())
                .contains("quorum would be lost", "1 partition would be below its minimum");
        assertThat(canStop(census, 3).canStop()).isTrue();
    }

    @Test
    void onlyTheReplicaThatIsBehindCanStop() {
        Census census = census(ALL, partition(1, 1, 2));

        assertThat(canStop(census, 2).canStop()).isFalse();
        assertThat(canStop(census, 2).keepsQuorum()).isTrue();
        assertThat(canStop(census, 3).canStop()).isTrue();
    }

    @Test
    void aReplicaThatCannotLeadYetIsNotCountedOn() {
        List<Integer> all = List.of(1, 2, 3);
        var leadership = new PartitionState.Leadership(1, 0);
        Census census = census(
                ALL,
                new PartitionState(
                        all, all, List.of(), List.of(3), List.of(), 2, leadership, 0, Assignment.settled(3, false)));

        assertThat(canStop(census, 1).canStop()).isFalse();
    }

    @Test
    void aPartitionWithOnlyAnUnverifiedCopyNamesTheNodeThatItWaitsFor() {
        List<Integer> one = List.of(1);
        var nobody = new PartitionState.Leadership(PartitionState.NO_LEADER, 1);
        var waiting = new PartitionState(
                List.of(1, 2, 3), one, List.of(2), one, List.of(), 2, nobody, 0, Assignment.settled(3, false));

        assertThat(census(Set.of(1, 3), waiting, partition(1, 1, 3))
                        .status(NO_MOVES)
                        .troubled())
                .extracting(Partition::waitingFor)
                .containsExactly(List.of(2), List.of());
    }

    @Test
    void theWorstPartitionsComeFirst() {
        ClusterStatus status = census(ALL, partition(1, 1, 2, 3), partition(1, 1, 2), partition(1, 1), partition(-1))
                .status(NO_MOVES);

        assertThat(status.partitions()).isEqualTo(new PartitionCounts(4, 1, 2, 3));
        assertThat(status.troubled())
                .extracting(Partition::problem)
                .containsExactly("leaderless", "below-minimum", "under-replicated");
    }

    @Test
    void aReplicaThatIsBeingAddedIsNoTrouble() {
        List<Integer> all = List.of(1, 2, 3);
        var growing = new PartitionState(
                all,
                List.of(1, 2),
                List.of(),
                List.of(),
                List.of(),
                1,
                new PartitionState.Leadership(1, 0),
                0,
                new Assignment(3, false, all, List.of(3)));

        assertThat(census(ALL, growing).status(NO_MOVES).partitions()).isEqualTo(new PartitionCounts(1, 0, 0, 0));
        assertThat(census(Set.of(1, 3), growing).status(NO_MOVES).troubled()).hasSize(1);
    }

    @Test
    void listsAreBoundedButCountsAreNot() {
        Census census =
                census(ALL, Collections.nCopies(1500, partition(1, 1, 2)).toArray(PartitionState[]::new));

        assertThat(census.status(NO_MOVES).troubled()).hasSize(ClusterStatus.MAX_LISTED);
        assertThat(canStop(census, 1).partitions()).hasSize(ClusterStatus.MAX_LISTED);
        assertThat(canStop(census, 1).partitionCount()).isEqualTo(1500);
    }

    @Test
    void aNodeIsNamedByItsIdOrAnyAddress() {
        for (String name : List.of("2", "host2", "HOST2:9092", "host2:10092")) {
            assertThat(NodeNames.find(Images.ofNodes(3), name).id()).isEqualTo(2);
        }
    }

    private static StopVerdict canStop(Census census, int nodeId) {
        return census.canStop(NodeNames.find(census.image(), Integer.toString(nodeId)));
    }

    private static Census census(Set<Integer> reachable, PartitionState... partitions) {
        ClusterImage image = Images.ofNodes(3).withTopic(topic("t", List.of(partitions)));
        return new Census(1, image, 1, ALL, reachable, Map.of());
    }
}
