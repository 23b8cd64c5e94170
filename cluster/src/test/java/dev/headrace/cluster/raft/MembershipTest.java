package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.directory.DataDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One pass through every kind of change, with real Ratis. {@link MembershipFaultsTest} has the slow cases. */
class MembershipTest {
    @Test
    void theGroupGrowsToFiveVotersFollowsAMoveAndShrinksWithoutItsLeader(@TempDir Path root) throws IOException {
        try (var group = new RealGroup(root)) {
            group.join(1);
            assertThat(group.awaitSeats(1, 1)).containsExactly(1);
            group.join(1);
            assertThat(group.awaitSeats(3, 0)).containsExactly(1, 2, 3);
            group.join(3);
            assertThat(group.awaitSeats(5, 1)).hasSize(5);

            group.stop(Set.of(6));
            group.move(6);
            group.start(6);
            group.register(6);
            group.awaitChangeOn(group.running());

            int first = group.leader();
            group.remove(first, 6);
            assertThat(group.awaitSeats(3, 3)).doesNotContain(first).contains(group.leader());
            group.awaitChangeOn(group.running());

            group.forget(first);
            group.awaitSeats(3, 2);
            assertThat(group.log(first).image().departure(first)).isNotNull();

            group.close();
            try (var directory = DataDirectory.openReadOnly(group.path(first))) {
                assertThatThrownBy(() -> Recovery.of(directory)).hasMessageContaining("has left its cluster");
            }
        }
    }
}
