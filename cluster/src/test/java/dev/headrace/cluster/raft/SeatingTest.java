package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.raft.SeatChange.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class SeatingTest {
    private ClusterImage image = ClusterImage.unpopulated("id", "test", 1);
    private final Set<Integer> voters = new TreeSet<>();
    private final Set<Integer> listeners = new TreeSet<>();
    private final Set<Integer> silent = new HashSet<>();
    private final Map<Integer, Long> lags = new HashMap<>();
    private int leader = 1;

    @Test
    void votersGrowFromOneToThreeToFiveAndTheRestListen() {
        given(1);
        join(1);
        assertThat(settle()).containsExactly("ADD_LISTENER 2");
        join(1);
        assertThat(settle()).containsExactly("ADD_LISTENER 3", "PROMOTE 2", "PROMOTE 3");
        join(1);
        assertThat(settle()).containsExactly("ADD_LISTENER 4");
        join(3);
        settle();
        assertThat(voters).containsExactly(1, 2, 3, 4, 5);
        assertThat(listeners).containsExactly(6, 7);
    }

    @Test
    void onlyAListenerThatIsRegisteredAnswersAndHasCaughtUpIsPromoted() {
        given(2);
        image = image.withNode(RunningNode.founder(3, new Uuid(1, 3), 3));
        assertThat(settle()).containsExactly("ADD_LISTENER 3");
        image = image.withNode(image.node(3).startedAt(1, 0));
        silent.add(3);
        assertThat(settle()).isEmpty();
        silent.clear();
        lags.put(3, Seating.MAX_LAG_ENTRIES + 1);
        assertThat(settle()).isEmpty();
        lags.clear();
        assertThat(settle()).containsExactly("PROMOTE 2", "PROMOTE 3");
    }

    @Test
    void aDeadVoterKeepsItsVoteUntilItIsHealedAndThenGoesBeforeItsReplacementComes() {
        given(4);
        kill(2);
        assertThat(settle()).isEmpty();
        change(2, Standing::beingHealed);
        assertThat(settle()).containsExactly("DEMOTE 2", "PROMOTE 4");
    }

    @Test
    void healingNeverLeavesALoneVoter() {
        given(3);
        kill(3);
        change(3, Standing::beingHealed);
        assertThat(settle()).isEmpty();
        join(1);
        assertThat(settle()).containsExactly("ADD_LISTENER 4", "DEMOTE 3", "PROMOTE 4");
    }

    @Test
    void fiveVotersOfWhichOneIsHealedBecomeThree() {
        given(5);
        kill(3);
        change(3, Standing::beingHealed);
        assertThat(settle()).containsExactly("DEMOTE 3", "DEMOTE 5");
    }

    @Test
    void aHealedVoterHoldsUpNoRemoval() {
        given(3);
        kill(3);
        change(3, Standing::beingHealed);
        change(2, standing -> standing.withLeaving(true));
        assertThat(settle()).containsExactly("DEMOTE 3", "DEMOTE 2");
    }

    @Test
    void aLeavingVoterIsReplacedBeforeItGoes() {
        given(4);
        change(3, standing -> standing.withLeaving(true));
        assertThat(settle()).containsExactly("PROMOTE 4", "DEMOTE 3");
    }

    @Test
    void theLoneVoterPassesItsVoteAndLeadershipOnWhenItLeaves() {
        given(2);
        change(1, standing -> standing.withLeaving(true));
        assertThat(settle()).containsExactly("PROMOTE 2", "MAKE_LEADER 2", "DEMOTE 1");
    }

    @Test
    void twoNodesThatRemainHaveOneVoter() {
        given(3);
        kill(3);
        depart(3);
        assertThat(settle()).containsExactly("DEMOTE 3", "DEMOTE 2", "REMOVE 3");
    }

    @Test
    void theGroupDoesNotShrinkWhileAReplacementIsStarting() {
        given(3);
        kill(3);
        change(3, standing -> standing.succeededBy(4));
        join(1);
        lags.put(4, 1000L);
        assertThat(settle()).containsExactly("ADD_LISTENER 4");
        lags.clear();
        assertThat(settle()).containsExactly("DEMOTE 3", "PROMOTE 4");
    }

    @Test
    void aLiveVoterIsNotTakenAwayWhileTheMajorityNeedsIt() {
        given(3);
        kill(2);
        change(3, standing -> standing.withLeaving(true));
        assertThat(settle()).containsExactly("DEMOTE 2", "DEMOTE 3");
    }

    @Test
    void nobodyIsPromotedWhileTheMajorityWouldRestOnThatVote() {
        given(3);
        kill(3);
        join(2);
        assertThat(settle()).containsExactly("ADD_LISTENER 4", "ADD_LISTENER 5");
    }

    @Test
    void aGrowthThatCannotBeFinishedIsUndone() {
        given(3);
        join(1);
        settle();
        listeners.remove(4);
        voters.add(4);
        assertThat(settle()).containsExactly("DEMOTE 4");
    }

    @Test
    void votesSpreadOverRacks() {
        given(0);
        List.of("a", "a", "a", "b", "b", "a", "c").forEach(rack -> {
            joinIn(rack);
            settle();
        });
        assertThat(voters).containsExactly(1, 2, 4, 5, 7);
    }

    @Test
    void aDrainedControllerHandsOverAndKeepsItsVote() {
        given(3);
        change(1, standing -> standing.withDrain(Standing.Drain.OPERATOR));
        change(2, standing -> standing.withDrain(Standing.Drain.OPERATOR));
        assertThat(settle()).containsExactly("MAKE_LEADER 3");
        change(3, standing -> standing.withDrain(Standing.Drain.OPERATOR));
        assertThat(settle()).isEmpty();
    }

    @Test
    void aRemovedNodeThatStillRunsHearsOfItFirst() {
        given(2);
        depart(2);
        lags.put(2, 1L);
        assertThat(settle()).isEmpty();
        lags.clear();
        assertThat(settle()).containsExactly("REMOVE 2");
    }

    @Test
    void whateverHappensTheGroupKeepsItsMajorityAndSettles() {
        for (int seed = 0; seed < 300; seed++) {
            var group = new SeatingTest();
            group.given(1);
            var random = new Random(seed);
            for (int event = 0; event < 30; event++) {
                group.upset(random);
                group.settle();
                assertThat(group.voters.size()).as("seed %d", seed).isIn(1, 3, 5);
            }
        }
    }

    private void upset(Random random) {
        List<Integer> ids = image.nodes().stream().map(ClusterNode::id).toList();
        int id = ids.get(random.nextInt(ids.size()));
        switch (random.nextInt(7)) {
            case 0, 1 -> joinIn("rack-" + random.nextInt(3));
            case 2 -> change(id, standing -> standing.withLeaving(!standing.leaving()));
            case 3 -> change(id, standing -> standing.withDrain(Standing.Drain.OPERATOR));
            default -> {
                if (!silent.contains(id)) {
                    if (id != leader && 2 * (live() - 1) > voters.size()) {
                        kill(id);
                    }
                } else if (random.nextBoolean()) {
                    change(id, Standing::beingHealed);
                } else {
                    depart(id);
                }
            }
        }
    }

    private long live() {
        return voters.stream().filter(id -> !silent.contains(id)).count();
    }

    private void given(int nodes) {
        voters.add(1);
        if (nodes > 0) {
            join(nodes);
            settle();
        }
    }

    private void join(int count) {
        for (int i = 0; i < count; i++) {
            joinIn(null);
        }
    }

    private void joinIn(String rack) {
        int id = image.nextNodeId();
        ClusterNode plain = RunningNode.founder(id, new Uuid(1, id), id);
        image = image.withNode(
                new ClusterNode(id, 1, plain.directoryId(), rack, plain.addresses(), plain.formatLevels()));
    }

    private void kill(int id) {
        silent.add(id);
        image = image.withNode(image.node(id).died());
    }

    private void depart(int id) {
        image = image.withDeparture(new Departure(id, image.node(id).directoryId(), Departure.Reason.FORGOTTEN, 0));
    }

    private void change(int id, UnaryOperator<Standing> change) {
        image = image.withStanding(id, change.apply(image.standing(id)));
    }

    /** Makes changes until there is none to make, and tells which. */
    private List<String> settle() {
        List<String> story = new ArrayList<>();
        for (Optional<SeatChange> next = next(); next.isPresent(); next = next()) {
            int id = next.get().nodeId();
            switch (next.get().kind()) {
                case ADD_LISTENER -> listeners.add(id);
                case PROMOTE ->
                    assertThat(listeners.remove(id) && voters.add(id)).isTrue();
                case DEMOTE ->
                    assertThat(voters.remove(id) && listeners.add(id)).isTrue();
                case REMOVE -> assertThat(listeners.remove(id)).isTrue();
                case MAKE_LEADER -> leader = id;
            }
            story.add(next.get().kind() + " " + id);
            assertThat(voters).as("%s", story).contains(leader);
            assertThat(2 * live()).as("%s", story).isGreaterThan(voters.size());
            assertThat(story).hasSizeLessThan(30);
        }
        return story;
    }

    private Optional<SeatChange> next() {
        List<Seat> seats = new ArrayList<>();
        for (int id = 1; id < image.nextNodeId(); id++) {
            if (voters.contains(id) || listeners.contains(id)) {
                seats.add(new Seat(id, voters.contains(id), !silent.contains(id), lags.getOrDefault(id, 0L)));
            }
        }
        var seating = new Seating(image, seats, leader);
        return seating.next()
                .or(() -> seating.outsiders().stream().findFirst().map(id -> new SeatChange(Kind.ADD_LISTENER, id)));
    }
}
