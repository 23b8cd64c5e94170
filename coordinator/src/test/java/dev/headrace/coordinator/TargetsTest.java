package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** When a server-assigned group is assigned, and from which topics. */
class TargetsTest {
    private final GroupScenario group = new GroupScenario();
    private final Beater a = group.beater("a");
    private final Beater b = group.beater("b");
    private final Queue<Runnable> slowWork = new ArrayDeque<>();

    @AfterEach
    void theLogSaysTheSame() {
        group.assertLogRebuildsState();
    }

    @Test
    void topicsAreFollowedAsTheyAppearGrowAndVanish() {
        a.topics = List.of("refunds");
        a.regex = "pay.*";
        assertThat(a.beat().owned).isEqualTo(group.partitionsOf("payments"));

        group.cluster.create("refunds", 1);
        group.cluster.create("payouts", 1);
        group.cluster.create("repayments", 1);
        group.cluster.grow("payments", 6);
        group.clusterChanged();
        assertThat(a.beat().owned).isEqualTo(group.partitionsOf("payments", "payouts", "refunds"));

        group.cluster.delete("payments");
        group.cluster.delete("refunds");
        group.cluster.create("refunds", 1);
        group.clusterChanged();
        group.reconcile(a);
        assertThat(a.owned).isEqualTo(group.partitionsOf("payouts", "refunds"));
    }

    @Test
    void aNewCoordinatorAssignsOnlyIfSomethingChanged() {
        a.beat();
        int batches = group.log.batchCount();
        group.cluster.create("unrelated", 1);
        group.reload();
        assertThat(group.log.batchCount()).isEqualTo(batches);

        group.cluster.grow("orders", 5);
        group.reload();

        assertThat(a.beat().owned).hasSize(5);
    }

    @Test
    void aChangedSubscriptionIsAnsweredAtOnce() {
        a.beat().topics = List.of("payments");

        assertThat(a.beat().told).isEmpty();
        assertThat(a.giveUp().beat().owned).isEqualTo(group.partitionsOf("payments"));
    }

    @Test
    void aTopicThatIsNoLongerWantedGoesWithoutWaitingForTheAssignor() {
        a.topics = List.of("orders", "payments");
        a.beat().topics = List.of("payments");
        group.workers = slowWork::add;

        var changing = a.send();
        group.advanceMs(250);
        a.learn(group.answer(changing));

        assertThat(a.told).isEqualTo(group.partitionsOf("payments"));
        finishSlowWork();
    }

    @Test
    void aThousandMembersThatJoinTogetherShareOneAssignment() {
        var large = new GroupScenario();
        large.cluster.create("wide", 50_000);
        var members =
                IntStream.range(0, 1_000).mapToObj(i -> large.beater("m" + i)).toList();
        large.workers = slowWork::add;
        members.forEach(member -> member.topics = List.of("wide"));
        var replies = members.stream().map(Beater::send).toList();
        large.scheduler.runDue();

        slowWork.remove().run();

        assertThat(replies)
                .allMatch(reply -> large.answer(reply)
                                .assignment()
                                .topicPartitions()
                                .get(0)
                                .partitions()
                                .size()
                        == 50);
        assertThat(large.holders()).hasSize(50_000);
        assertThat(slowWork).isEmpty();
    }

    @Test
    void membersGetThePartitionsInTheirRacksFromTheAssignorThatMostAskFor() {
        a.rack = "east";
        b.rack = "west";
        group.reconcile(a, b);
        var east = Set.copyOf(b.owned);
        a.owned.forEach(partition -> group.cluster.place(partition, "west"));
        east.forEach(partition -> group.cluster.place(partition, "east"));
        group.clusterChanged();
        group.reconcile(a, b);
        assertThat(a.owned).isEqualTo(east);
        assertThat(group.describeAssigned(GROUP).assignorName()).isEqualTo("uniform");

        b.assignor = "range";
        b.beat();
        assertThat(group.describeAssigned(GROUP).assignorName()).isEqualTo("range");
    }

    @Test
    void aSlowAssignmentHoldsUpNoOtherGroupAndItsOwnJoinerOnlyBriefly() {
        group.workers = slowWork::add;
        var joining = a.send();
        group.scheduler.runDue();
        group.workers = Runnable::run;
        b.groupId = "other";

        assertThat(b.beat().owned).hasSize(4);
        assertThat(joining).isNotDone();
        group.advanceMs(250);
        a.learn(group.answer(joining));
        assertThat(a.epoch).isOne();
        assertThat(a.reply.heartbeatIntervalMs()).isEqualTo(100);
        assertThat(group.kindAndState()).isEqualTo("consumer Assigning");

        finishSlowWork();
        assertThat(a.beat().owned).hasSize(4);
    }

    @Test
    void anOutdatedResultIsUsedUntilTheNextAndFollowsARestartedMember() {
        var before = group.staticBeater("before", "one");
        var after = group.staticBeater("after", "one");
        group.workers = slowWork::add;
        joinWithoutAssignment(before);
        before.leave();
        after.beat();
        joinWithoutAssignment(a);
        joinWithoutAssignment(b);
        assertThat(slowWork).hasSize(1);

        finishSlowWork();
        assertThat(after.beat().owned).hasSize(4);
        assertThat(group.kindAndState()).isEqualTo("consumer Assigning");

        finishSlowWork();
        group.reconcile(after, a, b);
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");
        assertThat(slowWork).isEmpty();
    }

    @Test
    void aResultIsDroppedIfItsGroupOrItsCoordinatorHasGone() {
        group.workers = slowWork::add;
        joinWithoutAssignment(a);
        group.reload();
        a.leave();
        group.answer(group.coordinator.delete(GROUP));

        finishSlowWork();
        finishSlowWork();

        assertThat(group.log.liveKeyCount()).isZero();
    }

    @Test
    void anAssignmentThatFailsIsTriedAgain() {
        var offered = group.cluster.assigned;
        group.cluster.assigned = new GroupSettings.Assigned(10, List.of("broken"), true, true);
        joinWithoutAssignment(a);
        group.cluster.assigned = offered;
        assertThat(a.beat().owned).isEmpty();

        group.advanceMs(5_000);

        assertThat(a.beat().owned).hasSize(4);
    }

    @Test
    void aGroupsOwnTimingIsFollowed() {
        group.cluster.rules = GroupRules.unrestricted(new GroupRules.Timing(8_000, 3_000, 2_000));
        assertThat(a.beat().reply.heartbeatIntervalMs()).isEqualTo(3_000);
        joinWithoutAssignment(b);
        assertThat(a.beat().told).hasSize(4);

        group.advanceMs(1_750);
        assertThat(a.beat().told).hasSize(2);
        group.advanceMs(8_000);
        assertThat(group.kindAndState()).isEqualTo("consumer Empty");
    }

    @Test
    void nothingNewIsAssignedToTooFewMembers() {
        restrict(Set.of(), 2);
        assertThat(a.beat().owned).isEmpty();
        group.reconcile(a, b);
        assertThat(a.owned).hasSize(2);

        b.leave();
        assertThat(a.beat().told).hasSize(2);

        restrict(Set.of(), 1);
        assertThat(a.beat().told).hasSize(4);
    }

    @Test
    void aForbiddenTopicIsTakenAwayAndRefusedToNewcomers() {
        a.regex = "pay.*|orders";
        assertThat(a.beat().owned).hasSize(8);

        restrict(Set.of("payments"), 1);
        a.missReply();
        group.reconcile(a);

        assertThat(a.owned).isEqualTo(group.partitionsOf("payments"));
        assertThat(b.beat().error()).isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED);
        assertThat(b.reply.errorMessage()).contains("orders", "group policy");
    }

    @Test
    void offsetsOfWhatIsReadNeverExpireAndTheRestDo() {
        group.cluster.rules = GroupRules.unrestricted(new GroupRules.Timing(100_000_000, 1_000, 0));
        group.client("admin").commit("orders", 1);
        group.client("admin").commit("payments", 2);
        a.topics = List.of();
        a.regex = "ord.*";
        a.beat();

        group.advanceMs(FakeCluster.RETENTION_MS + FakeCluster.SWEEP_MS);
        assertThat(List.of(group.committed("orders"), group.committed("payments")))
                .containsExactly(1L, -1L);

        a.leave();
        group.advanceMs(FakeCluster.RETENTION_MS - 1);
        assertThat(group.committed("orders")).isOne();
        group.advanceMs(FakeCluster.SWEEP_MS);
        assertThat(group.log.liveKeyCount()).isZero();
    }

    private void restrict(Set<String> topics, int minMembers) {
        group.cluster.rules =
                new GroupRules(group.cluster.rules.timing(), topics, Set.of(), minMembers, GroupRules.Pause.NONE);
        group.clusterChanged();
    }

    private void joinWithoutAssignment(Beater member) {
        var joining = member.send();
        group.advanceMs(250);
        member.learn(group.answer(joining));
        assertThat(member.owned).isEmpty();
    }

    private void finishSlowWork() {
        slowWork.remove().run();
        group.scheduler.runDue();
    }
}
