package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower returns to a leader whose start has passed the end of its log. */
class PassedByTheStartTest {
    private static final List<String> VALUES = List.of("held", "missed", "first", "second", "last");

    /** Offset 2 begins a batch, and 3 lies within it. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aCrashAtAnyStepLeavesNoHoleUnderALeaderThatNeverHeardOfTheStart(int start) throws IOException {
        int change = 1;
        while (rejoinsWholeAfterKillAt(change, start)) {
            change++;
        }
        assertThat(change).as("steps at which the follower was killed").isGreaterThan(2);
    }

    /** A leader that has compacted a batch away may skip a follower into it, and its successor may still have it. */
    @Test
    void aLogThatWasSkippedIntoABatchIsFilledFromThatBatch() throws IOException {
        try (var trio = new Trio(Map.of())) {
            Trio.Node leader = trio.replica(0);
            Trio.Node follower = trio.replica(2);
            leaveBehind(trio, follower);
            var deleted = leader.leader().deleteBefore(3);
            follower.restart();
            var skipped = follower.log().advanceStart(3);
            trio.run();
            assertThat(List.of(deleted, skipped)).allMatch(done -> done.isDone() && !done.isCompletedExceptionally());

            trio.wires.mend(leader.id, follower.id);
            trio.advanceMs(3_000);

            assertThat(trio.state().inSync()).contains(follower.id);
            assertThat(follower.log().startOffset()).isEqualTo(3);
            assertThat(follower.values()).endsWith("second", "last");
        }
    }

    /** Returns false if the follower had caught up before that many changes to its disk. */
    private static boolean rejoinsWholeAfterKillAt(int change, int start) throws IOException {
        try (var trio = new Trio(Map.of())) {
            Trio.Node leader = trio.replica(0);
            Trio.Node successor = trio.replica(1);
            Trio.Node follower = trio.replica(2);
            leaveBehind(trio, follower);
            trio.wires.cut(leader.id, successor.id);
            var unconfirmed = leader.leader().deleteBefore(start);
            trio.run();
            assertThat(unconfirmed).isNotDone();

            follower.restart();
            follower.disk.killAtChange(change);
            trio.wires.mend(leader.id, follower.id);
            trio.advanceMs(500);
            boolean killed = follower.disk.isDown();
            follower.kill();
            leader.markDead();
            trio.run();
            follower.restart();
            trio.advanceMs(2_000);

            assertThat(successor.values()).isEqualTo(VALUES);
            assertThat(trio.state().inSync()).contains(follower.id);
            int ownStart = (int) follower.log().startOffset();
            assertThat(ownStart).isLessThanOrEqualTo(start);
            assertThat(follower.values())
                    .as("from its start at %d, after a kill at change %d", ownStart, change)
                    .endsWith(VALUES.subList(ownStart, VALUES.size()).toArray(String[]::new));
            return killed;
        }
    }

    private static void leaveBehind(Trio trio, Trio.Node follower) {
        produce(trio, "held");
        follower.markDead();
        trio.wires.cut(trio.replica(0).id, follower.id);
        follower.stop();
        produce(trio, "missed");
        produce(trio, "first", "second");
        produce(trio, "last");
    }

    private static void produce(Trio trio, String... values) {
        var unused = trio.replica(0).leader().append(Batches.of(values));
        trio.run();
    }
}
