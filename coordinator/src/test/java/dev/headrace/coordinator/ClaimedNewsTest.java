package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.GROUP;
import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.coordinator.claimed.Answers.News;
import dev.headrace.coordinator.claimed.Answers.PartitionChanges;
import dev.headrace.coordinator.claimed.Answers.PartitionEntry;
import dev.headrace.coordinator.claimed.Answers.PartitionName;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.group.ClusterView.KnownNode;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClaimedNewsTest {
    private final ClaimedScenario group = new ClaimedScenario();

    @BeforeEach
    void join() {
        group.join("a", "b");
    }

    @Test
    void aHeartbeatCarriesOnlyWhatChanged() {
        News first = group.heartbeat("a");
        assertThat(first.partitions().complete()).isTrue();
        assertThat(first.partitions().changed()).hasSize(4);
        assertThat(group.since("a", first)).isEqualTo(new News(first.session(), null, null, null, List.of()));

        long token = group.claim("b", 2).token();
        group.commit("b", 2, token, 20);
        News next = group.since("a", first);

        assertThat(next.nodes()).isNull();
        assertThat(next.partitions().complete()).isFalse();
        assertThat(next.partitions().changed())
                .extracting(PartitionEntry::partition, PartitionEntry::holder, PartitionEntry::token)
                .containsExactly(tuple(2, "b", token));
        assertThat(next.partitions().version()).isEqualTo(group.overview().version());
    }

    @Test
    void versionsHoldOnAnotherCoordinator() {
        News old = group.heartbeat("a");
        group.claim("b", 2);
        News current = group.heartbeat("a");

        group.failOver();

        assertThat(group.since("a", current)).isEqualTo(new News(current.session(), null, null, null, List.of()));
        assertThat(group.since("a", old).partitions()).isEqualTo(current.partitions());
    }

    @Test
    void aVersionThatIsTooOldGetsTheCompleteList() {
        News old = group.heartbeat("a");

        group.cluster.grow("orders", 4 + 1_025);
        group.clusterChanged();

        assertThat(group.since("a", old).partitions().complete()).isTrue();
    }

    @Test
    void aWaitEndsAtOnceForANewOrUnreadablePartitionOrANode() {
        assertThat(after(() -> group.cluster.grow("orders", 5)).partitions().changed())
                .extracting(PartitionEntry::partition)
                .containsExactly(4);
        assertThat(after(() -> group.cluster.unreadable.add(group.id(1)))
                        .partitions()
                        .changed())
                .extracting(PartitionEntry::partition, PartitionEntry::readable)
                .containsExactly(tuple(1, false));

        News moved = after(() -> group.cluster.nodes = List.of(new KnownNode(1, "uno", 9092, null)));
        assertThat(moved.partitions()).isNull();
        assertThat(moved.nodes().nodes()).isEqualTo(group.cluster.nodes);
    }

    @Test
    void aDeletedTopicTakesItsClaimsAlongAndANewOneInheritsNothing() {
        long token = group.claim("a", ClaimedScenario.orders(0), 20L).token();
        assertThat(after(() -> group.cluster.delete("orders")).partitions().removed())
                .hasSize(4);

        assertThat(after(() -> group.cluster.create("orders", 1)).partitions().changed())
                .containsExactly(
                        new PartitionEntry("orders", group.id(0).topicId().toString(), 0, true, null, null));
        refused("STALE_TOKEN", () -> group.commit("a", 0, token, 30));
        assertThat(group.claim("b", 0).offset()).isEqualTo(10);
        Map<PartitionId, Holder> holders = group.answer(
                group.coordinator.call(GROUP, host -> host.existing(GROUP).holders()));
        assertThat(holders).containsOnlyKeys(group.id(0));
    }

    @Test
    void aTopicReplacedInOneStepShowsItsNewId() {
        PartitionChanges changes = after(() -> {
                    group.cluster.delete("orders");
                    group.cluster.create("orders", 3);
                })
                .partitions();

        assertThat(changes.removed()).containsExactly(new PartitionName("orders", 3));
        assertThat(changes.changed())
                .hasSize(3)
                .allMatch(entry -> entry.topicId().equals(group.id(0).topicId().toString()));
    }

    @Test
    void theOthersHearAtOnceWhenASessionEnds() {
        group.claim("b", 0);
        group.advanceMs(TIMEOUT_MS - 1, "a");
        var news = group.waiting("a");

        group.advanceMs(1);

        assertThat(group.answer(news).partitions().changed())
                .extracting(PartitionEntry::holder)
                .containsOnlyNulls();
    }

    @Test
    void aWaitLastsAThirdOfTheSessionWhichCountsFromItsBeginning() {
        var news = group.waiting("a");
        group.clusterChanged();
        group.advanceMs(TIMEOUT_MS / 3 - 1);
        assertThat(news).isNotDone();

        group.advanceMs(1);
        assertThat(group.answer(news).partitions()).isNull();

        group.advanceMs(TIMEOUT_MS * 2 / 3);
        refused("UNKNOWN_MEMBER_ID", () -> group.heartbeat("a"));
    }

    @Test
    void aWaitEndsWithTheNextHeartbeatOrTheSession() {
        var first = group.waiting("a");
        var second = group.waiting("a");
        assertThat(first).isCompleted();

        group.leave("a");

        refused("UNKNOWN_MEMBER_ID", () -> group.answer(second));
    }

    @Test
    void pastTheLimitAHeartbeatDoesNotWait() {
        News known = group.heartbeat("a");
        var patient =
                new Heartbeat(null, known.partitions().version(), known.nodes().version(), null, null, 1_000);
        var queued = Stream.generate(() -> group.groups.heartbeat(GROUP, "b", patient, "default"))
                .limit(10_000)
                .toList();

        assertThat(group.send("a", patient)).isCompleted();

        assertThat(queued).filteredOn(CompletableFuture::isDone).hasSize(9_999);
        assertThat(group.send("a", patient)).isNotDone();
    }

    private News after(Runnable change) {
        var news = group.waiting("a");
        change.run();
        group.clusterChanged();
        return group.answer(news);
    }

    @Test
    void aWaitingMemberHearsTheFlowRulesThatCoverItOnceForEachVersion() {
        var waiting = group.waiting("a");
        FlowRule own = rule("own", new FlowRule.Scope(ClaimedScenario.GROUP, null, null, null));
        FlowRule elsewhere = rule("elsewhere", new FlowRule.Scope(null, null, null, "payments"));
        setFlowRules(elsewhere, rule("other", new FlowRule.Scope("other", null, null, null)));
        assertThat(waiting).isNotDone();

        setFlowRules(elsewhere, own);

        var told = group.answer(waiting).flowRules();
        assertThat(told.rules()).containsExactly(own);
        assertThat(group.waiting("b")).as("a member that sends no version").isNotDone();
        News known = group.heartbeat("a");
        var next = group.send(
                "a",
                new Heartbeat(
                        null, known.partitions().version(), known.nodes().version(), told.version(), null, 60_000));
        assertThat(next).isNotDone();

        setFlowRules(own.withEnabled(false));

        assertThat(group.answer(next).flowRules().rules()).isEmpty();
    }

    private static FlowRule rule(String name, FlowRule.Scope scope) {
        return new FlowRule(
                name, true, scope, FlowRule.Conditions.ALWAYS, new FlowRule.Effects(1_000L, null, null, false));
    }

    private void setFlowRules(FlowRule... rules) {
        group.cluster.flowRules = new FlowRules(List.of(rules));
        group.coordinator.clusterChanged();
        group.scheduler.runDue();
    }
}
