package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Members of a server-assigned group come and go, and partitions move between them. */
class HandOverTest {
    private final GroupScenario group = new GroupScenario();
    private final Beater a = group.beater("a");
    private final Beater b = group.beater("b");

    @AfterEach
    void theLogSaysTheSame() {
        group.assertLogRebuildsState();
    }

    @Test
    void theFirstReplyBringsEverything() {
        a.beat();

        assertThat(a.epoch).isEqualTo(2);
        assertThat(a.owned).isEqualTo(group.partitionsOf("orders"));
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");
        assertThat(group.holders().values())
                .containsOnly(new Holder("a", new ClientIdentity("app", "/127.0.0.1", "User:app")));
    }

    @Test
    void aPartitionIsGrantedOnlyOnceItHasBeenGivenUp() {
        a.beat();
        assertThat(b.beat().owned).isEmpty();
        assertThat(a.beat().told).hasSize(2);
        assertThat(a.epoch).isEqualTo(2);
        a.beat();
        assertThat(b.beat().owned).isEmpty();
        assertThat(group.kindAndState()).isEqualTo("consumer Reconciling");

        assertThat(a.giveUp().beat().epoch).isEqualTo(3);

        assertThat(b.beat().owned).hasSize(2).doesNotContainAnyElementsOf(a.owned);
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");
    }

    @Test
    void aGrantIsTakenBackOnlyOnceItHasBeenAcknowledged() {
        a.slow = true;
        a.beat();
        b.beat();

        a.missReply();
        assertThat(a.beat().beat().told).hasSize(4);
        assertThat(b.beat().owned).isEmpty();

        assertThat(a.giveUp().beat().told).hasSize(2);
        a.owned.forEach(partition -> assertThat(a.commit(partition, a.epoch)).isEqualTo(Errors.NONE));
        a.giveUp().beat();
        assertThat(b.beat().owned).hasSize(2).doesNotContainAnyElementsOf(a.owned);
    }

    @Test
    void aNewCoordinatorAsksWhatHasBeenAcknowledged() {
        a.slow = true;
        a.beat();
        group.reload();
        b.beat();

        assertThat(a.beat().error()).isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(a.beat().told).hasSize(4);
        assertThat(a.giveUp().beat().told).hasSize(2);
    }

    @Test
    void aMemberThatNeverAcknowledgesIsRemoved() {
        a.slow = true;
        a.beat();
        b.beat();
        a.beat();

        group.advanceMs(Beater.REBALANCE_MS);

        assertThat(a.beat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(b.beat().owned).hasSize(4);
    }

    @Test
    void heartbeatsAreQuickOnlyWhilePartitionsMove() {
        assertThat(a.beat().reply.heartbeatIntervalMs()).isEqualTo(1000);
        assertThat(b.beat().reply.heartbeatIntervalMs()).isEqualTo(100);
        assertThat(a.beat().reply.heartbeatIntervalMs()).isEqualTo(100);
        group.reconcile(a, b);
        int batches = group.log.batchCount();

        assertThat(a.beat().reply.heartbeatIntervalMs()).isEqualTo(1000);
        assertThat(a.reply.assignment()).isNull();
        assertThat(group.log.batchCount()).isEqualTo(batches);
    }

    @Test
    void aSilentMemberLosesItsPartitionsAFullSessionAfterTheCoordinatorMoved() {
        group.reconcile(a, b);
        group.advanceMs(40_000);
        group.reload();
        group.advanceMs(44_000);
        assertThat(a.beat().owned).hasSize(2);

        group.advanceMs(1_000);

        assertThat(a.beat().owned).hasSize(4);
        assertThat(b.commit(b.owned.iterator().next(), b.epoch)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(b.beat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aMemberThatHeartbeatsButKeepsWhatItMustGiveUpIsRemoved() {
        a.beat();
        b.beat();
        a.beat();
        group.reload();
        group.advanceMs(Beater.REBALANCE_MS - 1);
        assertThat(a.beat().error()).isEqualTo(Errors.NONE);

        group.advanceMs(1);

        assertThat(a.beat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(b.beat().owned).hasSize(4);
    }

    @Test
    void aMemberThatMissesSeveralRepliesCatchesUp() {
        var c = group.beater("c");
        group.reconcile(a, b, c);
        b.leave();
        a.beatInVain();
        c.leave();
        a.beatInVain();

        assertThat(a.beat().error()).isEqualTo(Errors.NONE);
        assertThat(a.owned).hasSize(4);
    }

    @Test
    void anyOtherEpochIsFencedAndSoIsReadingWhatIsAnothers() {
        group.reconcile(a, b);
        assertThat(a.tryOut(request -> request.setMemberEpoch(a.epoch + 1))).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
        assertThat(a.tryOut(request -> request.setMemberEpoch(1))).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
        assertThat(a.tryOut(request -> request.setMemberEpoch(2))).isEqualTo(Errors.NONE);
        a.epoch = 2;
        a.owned.addAll(b.owned);

        assertThat(a.beat().error()).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
        assertThat(a.beat().owned).hasSize(2).doesNotContainAnyElementsOf(b.owned);
    }

    @Test
    void aCommitAtAnOlderEpochIsGoodForWhatTheMemberHasHadSince() {
        group.reconcile(a, b);
        PartitionId kept = a.owned.iterator().next();
        PartitionId moved = b.owned.iterator().next();
        assertThat(a.commit(moved, 2)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        b.leave();
        a.beat();

        assertThat(a.commit(kept, 2)).isEqualTo(Errors.NONE);
        assertThat(a.commit(moved, 3)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(a.commit(moved, 4)).isEqualTo(Errors.NONE);
        assertThat(a.commit(kept, 5)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(group.client("admin").commit("orders", 1)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.commit(
                        GroupScenario.commitRequest("orders", 0, 1)
                                .setMemberId("a")
                                .setGenerationIdOrMemberEpoch(4),
                        8))
                .containsOnly(Errors.UNSUPPORTED_VERSION);
    }

    @Test
    void aCommitToADeletedTopicIsNotWorthRetrying() {
        PartitionId partition = a.beat().owned.iterator().next();
        group.cluster.delete("orders");
        group.clusterChanged();

        assertThat(a.commit(partition, a.epoch)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(a.commit(new PartitionId(new Uuid(9, 9), 0), a.epoch)).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
    }

    @Test
    void aMemberFetchesOffsetsAtItsEpochAndAnAdministratorAtNone() {
        a.beat();

        assertThat(fetch("a", 2)).isEqualTo(Errors.NONE);
        assertThat(fetch("a", 1)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(fetch("stranger", 2)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(fetch(null, -1)).isEqualTo(Errors.NONE);
    }

    @Test
    void anEndedMembershipCommitsNothingUnderAnyEpoch() {
        a.beat();
        PartitionId partition = a.owned.iterator().next();

        group.endMemberships();

        assertThat(List.of(
                        a.commit(partition, 2),
                        a.commit(partition, -1),
                        a.beat().error()))
                .containsOnly(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.client("admin").commit("orders", 1)).isEqualTo(Errors.NONE);
        assertThat(a.beat().owned).contains(partition);
        assertThat(a.commit(partition, 2)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
    }

    @Test
    void aStaticMemberFindsItsPartitionsWaitingAndNobodyElseNotices() {
        var before = group.staticBeater("before", "one");
        var after = group.staticBeater("after", "one");
        group.reconcile(a, before);
        assertThat(after.beat().error()).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);

        before.leave();

        assertThat(a.beat().owned).hasSize(2);
        assertThat(a.reply.heartbeatIntervalMs()).isEqualTo(1000);
        assertThat(after.beat().owned).isEqualTo(before.owned);
        assertThat(after.epoch).isEqualTo(before.epoch);
        assertThat(before.beat().error()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");
    }

    @Test
    void aStaticMemberThatIsAwayHoldsUpNoHandOverAndGoesWithItsSession() {
        var away = group.staticBeater("away", "one");
        away.beatInVain();
        assertThat(away.beat().owned).hasSize(4);
        away.leave();

        group.advanceMs(1_000);
        assertThat(a.beat().owned).hasSize(2);
        group.advanceMs(44_000);
        assertThat(a.beat().owned).hasSize(4);
    }

    @Test
    void anAdministratorRemovesMembersAndThenTheGroup() {
        var fixed = group.staticBeater("fixed", "one");
        group.reconcile(a, fixed);
        a.commit(a.owned.iterator().next(), a.epoch);
        assertThat(group.answer(group.coordinator.delete(GROUP)).errorCode()).isEqualTo(Errors.NON_EMPTY_GROUP.code());
        assertThat(group.describe(GROUP).errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        assertThat(group.list(new ListGroupsRequestData().setTypesFilter(List.of("Consumer"))))
                .containsExactly(GROUP);

        assertThat(group.leave(
                        new MemberIdentity().setMemberId("a").setGroupInstanceId("one"),
                        new MemberIdentity().setGroupInstanceId("one"),
                        new MemberIdentity().setMemberId("a"),
                        new MemberIdentity().setMemberId("a")))
                .containsExactly(Errors.FENCED_INSTANCE_ID, Errors.NONE, Errors.NONE, Errors.UNKNOWN_MEMBER_ID);

        assertThat(group.answer(group.coordinator.delete(GROUP)).errorCode()).isZero();
        assertThat(group.log.liveKeyCount()).isZero();
        assertThat(group.scheduler.pendingTasks()).isZero();
    }

    private Errors fetch(String memberId, int epoch) {
        var request = new OffsetFetchRequestGroup()
                .setGroupId(GROUP)
                .setMemberId(memberId)
                .setMemberEpoch(epoch);
        return Errors.forCode(group.answer(group.coordinator.fetchOffsets(request, false, (short) 9))
                .errorCode());
    }
}
