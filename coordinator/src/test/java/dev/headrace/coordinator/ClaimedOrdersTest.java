package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.claimed.Order;
import dev.headrace.coordinator.group.GroupRules;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClaimedOrdersTest {
    private static final GroupRules.Pause NONE = GroupRules.Pause.NONE;

    private final ClaimedScenario group = new ClaimedScenario();
    private long token;

    @BeforeEach
    void claim() {
        group.join("a", "b");
        token = group.claim("a", 0).token();
    }

    @Test
    void aSeekFencesEarlierCommitsAndIsToldUntilAcknowledged() {
        var news = group.waiting("a");

        group.answer(group.seek(0, 15));

        refused("STALE_TOKEN", () -> group.commit("a", 0, token, 500));
        long next = group.answer(news).partitions().changed().get(0).token();
        var order = new Order.Seek(next, "seek", "orders", 0, 15, next);
        assertThat(next).isGreaterThan(token);
        assertThat(news.join().orders()).containsExactly(order);
        assertThat(group.acknowledge("b", next).orders()).isEmpty();

        group.failOver();
        assertThat(group.heartbeat("a").orders()).containsExactly(order);
        assertThat(group.acknowledge("a", next).orders()).isEmpty();
        group.failOver();
        assertThat(group.heartbeat("a").orders()).isEmpty();
        group.commit("a", 0, next, 16);
    }

    @Test
    void acknowledgingOneSeekDoesNotSettleTheNext() {
        group.answer(group.seek(0, 15));
        long first = group.heartbeat("a").orders().get(0).id();
        group.answer(group.seek(0, 25));

        assertThat(group.acknowledge("a", first).orders()).singleElement().hasFieldOrPropertyWithValue("offset", 25L);
    }

    @Test
    void aSeekOfAFreePartitionMovesItsNextHolder() {
        group.answer(group.seek(1, 15));

        assertThat(group.claim("b", 1).offset()).isEqualTo(15);
        assertThat(group.heartbeat("b").orders()).isEmpty();
    }

    @Test
    void everyMemberIsToldOfAPauseAndOfItsEnd() {
        var news = group.waiting("a");
        group.rule(Set.of(), 1, new GroupRules.Pause(false, Set.of("payments")));
        assertThat(news).isNotDone();

        group.rule(Set.of(), 1, new GroupRules.Pause(false, Set.of("orders")));
        Order pause = group.answer(news).orders().get(0);
        assertThat(pause).isEqualTo(new Order.Pause(pause.id(), "pause", List.of("orders")));
        assertThat(group.waiting("a"))
                .as("an order that has been told ends no further wait")
                .isNotDone();
        assertThat(group.acknowledge("a", pause.id()).orders()).isEmpty();
        group.failOver();
        group.join("c");
        assertThat(group.heartbeat("a").orders()).isEmpty();
        assertThat(group.heartbeat("c").orders()).containsExactly(pause);

        group.rule(Set.of(), 1, NONE);
        group.join("d");
        assertThat(group.acknowledge("c", pause.id()).orders())
                .singleElement()
                .hasFieldOrPropertyWithValue("topics", List.of());
        assertThat(group.heartbeat("d").orders()).isEmpty();
        assertThat(group.detail(0).holder()).isEqualTo("a");
    }

    @Test
    void aForbiddenTopicIsHandedBackAfterALastCommit() {
        group.rule(Set.of("payments"), 1, NONE);

        Order order = group.heartbeat("a").orders().get(0);
        assertThat(order).isEqualTo(new Order.Release(order.id(), "release", "orders", 0, token));
        refused("POLICY_VIOLATION", () -> group.claim("b", 1));
        refused("POLICY_VIOLATION", () -> group.join("c"));
        group.commit("a", 0, token, 20);
        group.acknowledge("a", order.id());
        assertThat(group.detail(0).holder()).isNull();

        group.rule(Set.of(), 1, NONE);
        group.claim("a", 0);
        group.acknowledge("a", order.id());
        assertThat(group.detail(0).holder()).isEqualTo("a");
    }

    @Test
    void aMemberThatIgnoresAReleaseKeepsItsLeaseButGetsNoOther() {
        group.rule(Set.of("payments"), 1, NONE);
        group.advanceMs(TIMEOUT_MS, "a", "b");

        refused("ORDER_OVERDUE", () -> group.heartbeat("a"));
        refused("ORDER_OVERDUE", () -> group.join("a"));
        group.advanceMs(TIMEOUT_MS - 3_001, "b");
        assertThat(group.detail(0).holder()).isEqualTo("a");
        group.advanceMs(1);
        assertThat(group.detail(0).holder()).isNull();
    }

    @Test
    void aLateAcknowledgementSavesTheSession() {
        group.rule(Set.of("payments"), 1, NONE);
        long id = group.heartbeat("a").orders().get(0).id();
        group.advanceMs(TIMEOUT_MS, "a");

        assertThat(group.acknowledge("a", id).orders()).isEmpty();
    }

    @Test
    void tooFewMembersGetNothingNewAndKeepWhatTheyHave() {
        group.rule(Set.of(), 3, NONE);
        assertThat(refused("GROUP_NOT_OPEN", () -> group.claim("b", 1)))
                .contains("state=awaiting-members", "demands 3");
        group.commit("a", 0, token, 20);
        var news = group.waiting("b");

        group.join("c");

        assertThat(group.answer(news).partitions().state()).isEqualTo("open");
        assertThat(news.join().partitions().changed()).isEmpty();
        group.claim("b", 1);
    }
}
