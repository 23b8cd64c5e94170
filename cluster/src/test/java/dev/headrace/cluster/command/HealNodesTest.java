package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.Standing;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class HealNodesTest extends NodeStory {
    @Test
    void healingEndsWhenTheNodeReturnsOrRestarts() {
        die(1, 2);
        done(new HealNodes(allNow(1, 2), false));
        assertThat(image().standing(1).isBeingEmptied()).isTrue();
        assertThat(commit(new RetireNode(now(1), 7))).isEqualTo(Outcome.STALE);

        comeBack(1);
        restart(2);

        assertThat(List.of(image().standing(1), image().standing(2))).containsOnly(Standing.ORDINARY);
    }

    @Test
    void onlyTheDeathThatWasCheckedIsHealed() {
        refused(new HealNodes(allNow(1), true), Errors.POLICY_VIOLATION, "is alive");
        refused(new HealNodes(List.of(new NodeEpoch(9, 0)), true), Errors.BROKER_ID_NOT_REGISTERED, "no node 9");
        die(1);
        var late = new HealNodes(allNow(1), false);

        comeBack(1);
        die(1);

        assertThat(commit(late)).isEqualTo(Outcome.STALE);
    }

    @Test
    void aNodeThatAnOperatorDrainsIsNotHealed() {
        die(1);
        done(new HealNodes(allNow(1), false));

        done(new DrainNode(1));

        assertThat(image().standing(1).healing()).isFalse();
        assertThat(image().standing(1).lastSeenAtMs()).isEqualTo(DIED_AT_MS);
        refused(new HealNodes(allNow(1), true), Errors.POLICY_VIOLATION, "is drained", "node resume 1");
    }

    @Test
    void aNodeThatDrainedItselfIs() {
        done(new DrainForDiskErrors(1, image().node(1).incarnation(), 1));
        die(1);

        done(new HealNodes(allNow(1), false));
    }

    @Test
    void aWholeRackWaitsForApproval() {
        putInRack("a", 1, 2);
        die(1);
        var decidedEarlier = new HealNodes(allNow(1), false);
        die(2);

        refused(decidedEarlier, Errors.POLICY_VIOLATION, "All of rack 'a' is down", "node heal");

        done(new HealNodes(allNow(1, 2), true));
        assertThat(image().standing(2).healing()).isTrue();
    }
}
