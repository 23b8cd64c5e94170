package dev.headrace.server.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.server.report.Images;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RemovalTest {
    @Test
    void anEmptiedVoterSaysWhichDeadOneItWaitsFor() {
        ClusterImage leaving = Images.ofNodes(5).withStanding(3, Standing.ORDINARY.withLeaving(true));
        ClusterImage held = leaving.withNode(leaving.node(2).died());

        assertThat(obstacles(held, Set.of(1, 2, 3))).singleElement().asString().contains("node 2", "heal or forget");
        assertThat(obstacles(leaving, Set.of(1, 2, 3))).isEmpty();
        assertThat(obstacles(held, Set.of(1, 2, 4))).isEmpty();
        assertThat(obstacles(held, Set.of(1, 2, 3, 4, 5))).isEmpty();
    }

    private static List<String> obstacles(ClusterImage image, Set<Integer> voters) {
        var noMoves = new MoveReport(true, List.of(), MoveReport.Work.NONE, MoveReport.Work.NONE, List.of(), List.of());
        return Removal.of(3, image, voters, noMoves).obstacles();
    }
}
