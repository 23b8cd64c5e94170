package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.inSlot;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static dev.headrace.coordinator.ClaimedScenario.topics;
import static dev.headrace.coordinator.claimed.OnConflict.LARGER;
import static dev.headrace.coordinator.claimed.OnConflict.SMALLER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.claimed.Answers.PartitionDetail;
import dev.headrace.coordinator.claimed.OnConflict;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Start;
import dev.headrace.coordinator.claimed.Requests.StartOffset;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CoordinatedStartTest {
    private final ClaimedScenario group = new ClaimedScenario();

    @Test
    void nothingIsGrantedUntilEverySlotIsFilledEvenAcrossCoordinators() {
        group.register("a", restoring("k", SMALLER, 100, 200, 5_000));
        assertThat(refused("GROUP_NOT_OPEN", () -> group.claim("a", 0))).contains("state=awaiting-slots");
        assertThat(committed()).containsOnlyNulls();
        group.failOver();
        var news = group.waiting("a");

        group.register("b", restoring("k", SMALLER, 150, 3));

        assertThat(group.answer(news).partitions().state()).isEqualTo("open");
        assertThat(committed()).containsExactly(100L, 10L, 1_000L, null);
        assertThat(group.claim("b", 0).offset()).isEqualTo(100);
    }

    @Test
    void theGroupMayChooseTheLarger() {
        group.register("a", restoring("k", LARGER, 100, 200));
        group.register("b", restoring("k", LARGER, 150, 30));

        assertThat(committed()).containsExactly(150L, 200L, null, null);
    }

    @Test
    void aMemberThatGoesBeforeTheStartTakesItsOffsetsAlong() {
        Function<Long, Registration> ofThree = offset -> new Registration(
                topics("orders"),
                3,
                null,
                TIMEOUT_MS,
                new Start("k", List.of(new StartOffset("orders", 0, offset)), SMALLER));
        group.register("a", ofThree.apply(100L));
        group.register("b", ofThree.apply(50L));
        group.advanceMs(TIMEOUT_MS, "a");

        group.register("c", ofThree.apply(200L));
        group.register("d", ofThree.apply(300L));

        assertThat(committed()).startsWith(100L);
    }

    @Test
    void theStartHappensOnceAndAnotherKeyWaitsForAnEmptyGroup() {
        group.register("a", restoring("k", SMALLER, 100));
        group.register("b", restoring("k", SMALLER));
        group.commit("a", 0, group.claim("a", 0).token(), 500);
        group.failOver();
        group.leave("b");

        assertThat(refused("GROUP_MISMATCH", () -> group.register("c", restoring("other", SMALLER))))
                .contains("field=start.sessionKey", "'other' and the group's is 'k'");
        assertThat(refused("GROUP_MISMATCH", () -> group.register("c", restoring("k", LARGER))))
                .contains("field=start.onConflict");
        refused("GROUP_MISMATCH", () -> group.register("c", inSlot(1, 2)));
        group.claim("a", 1);
        group.register("a", restoring("k", SMALLER, 100));
        group.register("c", restoring("k", SMALLER, 20));
        assertThat(committed()).startsWith(500L);

        group.advanceMs(TIMEOUT_MS);
        group.register("d", restoring("other", LARGER, 30));
        group.register("e", restoring("other", LARGER));
        assertThat(committed()).startsWith(30L);
    }

    @Test
    void offsetsThatCannotBeCheckedAreRefusedWithTheirMember() {
        group.cluster.unreadable.add(group.id(0));
        var foreign = new Start("k", List.of(new StartOffset("payments", 0, 1)), SMALLER);

        refused("LEADER_NOT_AVAILABLE", () -> group.register("a", restoring("k", SMALLER, 100)));
        refused(
                "TOPIC_NOT_IN_GROUP",
                () -> group.register("a", new Registration(topics("orders"), 2, 0, null, foreign)));

        group.failOver();
        assertThat(group.log.recordCount()).isZero();
    }

    @Test
    void theLargestStartFitsInOneDecision() {
        String groupId = "g".repeat(255);
        group.cluster.grow("orders", 20_000);
        long[] offsets = LongStream.generate(() -> 20).limit(20_000).toArray();
        var start = restoring("k", SMALLER, offsets).start();
        var request = new Registration(topics("orders"), 11, null, TIMEOUT_MS, start);
        for (int i = 0; i < 10; i++) {
            group.answer(group.groups.register(groupId, ClaimedScenario.identity("m" + i), request));
        }

        assertThat(refused(
                        "GROUP_MAX_SIZE_REACHED",
                        () -> group.answer(group.groups.register(groupId, ClaimedScenario.identity("last"), request))))
                .contains("200000 start offsets");
        var none = new Registration(topics("orders"), 11, null, TIMEOUT_MS, new Start("k", List.of(), SMALLER));
        group.answer(group.groups.register(groupId, ClaimedScenario.identity("last"), none));

        assertThat(group.answer(group.groups.overview(groupId)).partitions())
                .hasSize(20_000)
                .allMatch(each -> each.committedOffset() == 20);
    }

    private List<Long> committed() {
        return group.overview().partitions().stream()
                .map(PartitionDetail::committedOffset)
                .toList();
    }

    /** For one of two slots, with offsets for the first partitions of "orders". */
    private static Registration restoring(String key, OnConflict rule, long... offsets) {
        List<StartOffset> named = IntStream.range(0, offsets.length)
                .mapToObj(i -> new StartOffset("orders", i, offsets[i]))
                .toList();
        return new Registration(topics("orders"), 2, null, TIMEOUT_MS, new Start(key, named, rule));
    }
}
