package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControlTable;
import dev.headrace.cluster.GroupControls;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class AlterGroupTest {
    private ClusterImage image = ClusterImage.unpopulated("id", "name", 1);

    @Test
    void aChangeThatWasDecidedOnOlderControlsDoesNothing() {
        assertThat(apply(GroupControls.none("a"), paused("a"))).isEqualTo(Outcome.DONE);

        assertThat(apply(GroupControls.none("a"), GroupControls.none("a"))).isEqualTo(Outcome.STALE);
        assertThat(image.groups().isPaused("a")).isTrue();
    }

    @Test
    void aFullTableTakesNoMoreGroupsUntilOneIsCleared() {
        for (int i = 0; i < GroupControlTable.MAX_GROUPS; i++) {
            image = image.withGroup(paused("g" + i));
        }
        assertThat(apply(GroupControls.none("a"), paused("a")).error()).isEqualTo(Errors.POLICY_VIOLATION);

        assertThat(apply(paused("g0"), GroupControls.none("g0"))).isEqualTo(Outcome.DONE);

        assertThat(apply(GroupControls.none("a"), paused("a"))).isEqualTo(Outcome.DONE);
    }

    private static GroupControls paused(String groupId) {
        return GroupControls.none(groupId).withPause(GroupControls.Pause.ALL);
    }

    private Outcome apply(GroupControls before, GroupControls after) {
        var applied = new AlterGroup(before, after).applyTo(image);
        image = applied.image();
        return applied.reply();
    }
}
