package dev.headrace.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** One partition on five nodes that has no leader. */
class WitnessesTest {
    private static final List<Integer> ALL = List.of(1, 2, 3, 4, 5);
    private static final List<Integer> NONE = List.of();

    private static PartitionState state(List<Integer> candidates, List<Integer> unverified, List<Integer> lastMembers) {
        var nobody = new PartitionState.Leadership(PartitionState.NO_LEADER, 1);
        return new PartitionState(
                ALL, NONE, candidates, unverified, lastMembers, 3, nobody, 1, Assignment.settled(5, false));
    }

    @Test
    void twoOfFiveCopiesMayBothBeDamagedSoItTakesThree() {
        PartitionState state = state(ALL, ALL, NONE);

        assertThat(Witnesses.awaited(state, id -> id <= 2)).containsExactly(3, 4, 5);
        assertThat(Witnesses.awaited(state, id -> id <= 3)).isEmpty();
    }

    @Test
    void ofFewerCandidatesThanAMajorityAllAreNeededAndNobodyElse() {
        List<Integer> two = List.of(1, 2);

        assertThat(Witnesses.awaited(state(two, two, NONE), id -> id != 2)).containsExactly(2);
        assertThat(Witnesses.suffice(state(two, two, NONE), two)).isTrue();
        assertThat(Witnesses.suffice(state(List.of(1), List.of(1), NONE), List.of(1)))
                .isTrue();
    }

    @Test
    void oneVerifiedCandidateIsEnough() {
        PartitionState state = state(ALL, List.of(1, 2, 3, 4), NONE);

        assertThat(Witnesses.suffice(state, List.of(1, 5))).isTrue();
        assertThat(Witnesses.suffice(state, List.of(1, 2))).isFalse();
    }

    @Test
    void withoutCandidatesEveryLastMemberIsAwaited() {
        assertThat(Witnesses.awaited(state(NONE, NONE, List.of(1, 2, 3, 4)), id -> id <= 3))
                .containsExactly(4);
    }
}
