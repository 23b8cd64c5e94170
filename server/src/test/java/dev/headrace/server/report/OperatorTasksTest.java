package dev.headrace.server.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.command.MarkDead;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OperatorTasksTest {
    private ClusterImage image = Images.ofNodes(5).withTopic(Images.topic("t", List.of(Images.partition(1, 1, 2, 3))));

    @Test
    void whatTheClusterSeesToItselfIsNoTask() {
        kill(2, 3);
        image = image.withStanding(3, Standing.ORDINARY.beingHealed())
                .withStanding(4, Standing.ORDINARY.withLeaving(true));

        assertThat(tasks()).isEmpty();
    }

    @Test
    void eachNodeThatWaitsComesWithItsCommand() {
        kill(3, 4);
        image = image.withSettings(Map.of("node.heal.after.ms", "-1", "balance.paused", "true"))
                .withStanding(1, Standing.ORDINARY.withDrain(Standing.Drain.OPERATOR))
                .withStanding(2, Standing.ORDINARY.withDrain(Standing.Drain.DISK_ERRORS))
                .withStanding(4, Standing.ORDINARY.beingHealed());

        assertThat(tasks())
                .containsExactly(
                        "NODE_DRAINED headrace node resume 1",
                        "DISK_ERRORS headrace node resume 2",
                        "NODE_DEAD headrace node heal 3",
                        "NODE_HEALED headrace node forget 4",
                        "BALANCING_PAUSED headrace cluster unset balance.paused");
    }

    @Test
    void aWholeRackWaitsForOneApproval() {
        for (int id : List.of(2, 3)) {
            ClusterNode node = image.node(id);
            image = image.withNode(new ClusterNode(
                    id, node.epoch(), node.directoryId(), "$(east)", node.addresses(), node.formatLevels()));
        }
        kill(2);
        assertThat(tasks()).isEmpty();

        kill(3);

        assertThat(tasks()).containsExactly("RACK_DOWN headrace node heal 2 3");
    }

    @Test
    void aMoveThatCannotBeMadeSaysWhy() {
        var obstacle = new Obstacle(Obstacle.Cause.NO_ROOM, 3, 1, List.of("t-0"));

        assertThat(OperatorTasks.of(image, List.of(obstacle)))
                .containsExactly(new ClusterStatus.Task("NO_ROOM", obstacle.message(), null));
    }

    private void kill(int... nodeIds) {
        for (int id : nodeIds) {
            image = new MarkDead(id, image.node(id).epoch()).applyTo(image).image();
        }
    }

    private List<String> tasks() {
        return OperatorTasks.of(image, List.of()).stream()
                .map(task -> task.code() + " " + task.command())
                .toList();
    }
}
