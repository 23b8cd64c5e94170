package dev.headrace.coordinator.assign;

import static dev.headrace.coordinator.assign.Crowd.topic;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AssignorTest {
    private static final Assignor UNIFORM = new UniformAssignor();
    private static final Assignor RANGE = new RangeAssignor();

    @Test
    void assignorsGoByKafkasNames() {
        assertThat(Assignor.all()).extracting(Assignor::name).containsExactly("uniform", "range");
        assertThat(Assignor.named("range")).isInstanceOf(RangeAssignor.class);
        assertThat(Assignor.named("sticky")).isNull();
    }

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void groupMayHaveNoMembersOrNoTopics(Assignor assignor) {
        assertThat(Crowd.alike(0, 3).after(assignor).members()).isEmpty();
        assertThat(Crowd.alike(2).after(assignor).heldBy("m1")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void onlyTheShareOfWhoComesOrGoesMovesInALargeGroup(Assignor assignor) {
        var stable = Crowd.alike(1000, 10_000, 10_000, 10_000, 10_000, 10_000).after(assignor);

        var grown = stable.joinedBy("new").after(assignor);
        var shrunk = stable.without("m500").after(assignor);

        assertThat(grown.heldBy("new")).hasSizeBetween(45, 50).hasSize((int) grown.movesSince(stable));
        assertThat(shrunk.movesSince(stable)).isEqualTo(50);
    }

    @ParameterizedTest
    @MethodSource("dev.headrace.coordinator.assign.Assignor#all")
    void balanceComesBeforeRacksAndRacksBeforeStickiness(Assignor assignor) {
        var ids = Set.of(topic(0));
        var members = List.of(
                new Subscriber("east", null, "east", ids, PartitionSet.EMPTY),
                new Subscriber("west", null, "west", ids, PartitionSet.EMPTY));
        var east = Set.of("east");
        var allEast = List.of(new AssignableTopic(topic(0), List.of(east, east, east, east)));
        var oneWest = List.of(new AssignableTopic(topic(0), List.of(Set.of("west"), east, east, east)));

        var before = new Crowd(members, allEast).after(assignor);
        var after = new Crowd(before.members(), oneWest).after(assignor);

        assertThat(before.heldBy("west").byTopic()).containsEntry(topic(0), List.of(2, 3));
        assertThat(after.heldBy("west").byTopic().get(topic(0))).hasSize(2).contains(0);
        assertThat(after.movesSince(before)).isEqualTo(2);
    }

    @Test
    void uniformSpreadsEachTopicOverTheMembers() {
        var stable = Crowd.alike(4, 20, 20, 20, 20, 80).after(UNIFORM);
        var grown = stable.joinedBy("new").after(UNIFORM);

        assertThat(stable.members())
                .allSatisfy(member -> assertThat(member.current().byTopic().values())
                        .extracting(List::size)
                        .containsExactly(5, 5, 5, 5, 20));
        assertThat(grown.heldBy("new").byTopic().values())
                .extracting(List::size)
                .containsExactly(4, 4, 4, 4, 16);
    }

    @Test
    void uniformPassesPartitionsAlongAChainOfSubscriptions() {
        int length = 2000;
        var counts = IntStream.rangeClosed(0, length)
                .map(topic -> topic == length ? 0 : 2)
                .toArray();
        var stable =
                Crowd.of(length, i -> Set.of(topic(i), topic(i + 1)), counts).after(UNIFORM);

        var grown = stable.joinedBy("new").without("m" + (length - 1)).after(UNIFORM);

        assertThat(grown.members()).allMatch(member -> member.current().size() == 2);
    }

    @Test
    void rangeGivesStaticMembersTheSameRangesAfterAllRestart() {
        var topics = Crowd.alike(0, 7, 7).topics();

        var first = RANGE.assign(List.of(instance("x", "a"), instance("y", "b"), instance("z", "c")), topics);
        var second = RANGE.assign(List.of(instance("r", "a"), instance("q", "b"), instance("p", "c")), topics);

        assertThat(first.values())
                .extracting(PartitionSet::byTopic)
                .containsExactly(ofBoth(0, 1, 2), ofBoth(3, 4), ofBoth(5, 6));
        assertThat(second).containsEntry("r", first.get("x")).containsEntry("p", first.get("z"));
    }

    @Test
    void rangePutsAnIndexInTheRackThatHasMostOfItsPartitions() {
        var ids = Set.of(topic(0), topic(1));
        var crowd = new Crowd(
                List.of(
                        new Subscriber("east", null, "east", ids, PartitionSet.EMPTY),
                        new Subscriber("west", null, "west", ids, PartitionSet.EMPTY)),
                List.of(
                        new AssignableTopic(topic(0), Collections.nCopies(2, Set.of("east", "west"))),
                        new AssignableTopic(topic(1), List.of(Set.of("west"), Set.of("east")))));

        assertThat(crowd.after(RANGE).heldBy("west").byTopic()).isEqualTo(ofBoth(0));
    }

    private static Subscriber instance(String memberId, String instanceId) {
        return new Subscriber(memberId, instanceId, null, Set.of(topic(0), topic(1)), PartitionSet.EMPTY);
    }

    private static Map<Uuid, List<Integer>> ofBoth(Integer... indexes) {
        return Map.of(topic(0), List.of(indexes), topic(1), List.of(indexes));
    }
}
