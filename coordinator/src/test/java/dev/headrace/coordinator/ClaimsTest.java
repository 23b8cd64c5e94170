package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.GROUP;
import static dev.headrace.coordinator.ClaimedScenario.PLAIN;
import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.identity;
import static dev.headrace.coordinator.ClaimedScenario.orders;
import static dev.headrace.coordinator.ClaimedScenario.reading;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.coordinator.claimed.Answers.Granted;
import dev.headrace.coordinator.claimed.Answers.Overview;
import dev.headrace.coordinator.claimed.Answers.PartitionDetail;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClaimsTest {
    private static final int CLAIM_RECORD = 0x4822;

    private final ClaimedScenario group = new ClaimedScenario();

    @BeforeEach
    void join() {
        group.join("a", "b");
    }

    @Test
    void aPartitionHasOneHolderAndTheNextGoesOnFromItsCommit() {
        Granted first = group.claim("a", 0);
        assertThat(refused("ALREADY_CLAIMED", () -> group.claim("b", 0))).contains("holder=a");
        group.commit("a", 0, first.token(), 42);
        refused("STALE_TOKEN", () -> group.commit("b", 0, first.token(), 43));
        refused("STALE_TOKEN", () -> group.release("b", 0, first.token()));

        group.release("a", 0, first.token());
        Granted second = group.claim("b", 0);

        assertThat(second.offset()).isEqualTo(42);
        assertThat(second.token()).isGreaterThan(first.token());
        refused("STALE_TOKEN", () -> group.release("a", 0, first.token()));
    }

    @Test
    void aTokenIsTheOffsetOfItsRecordUnderEveryCoordinator() {
        long first = group.claim("a", orders(0), 20L).token();
        assertThat(group.log.typeAt(first)).isEqualTo(CLAIM_RECORD);
        group.heartbeat("a");

        group.failOver();
        long endOffset = group.log.endOffset();

        assertThat(group.claim("b", 1).token()).isEqualTo(endOffset);
        assertThat(group.detail(0).token()).isEqualTo(first);
    }

    @Test
    void aStartOffsetIsClampedToTheLogAndCommitted() {
        assertThat(group.claim("a", orders(0), 3L).offset()).isEqualTo(10);
        assertThat(group.claim("a", orders(1), 500L).offset()).isEqualTo(500);
        assertThat(group.claim("a", orders(2), 5_000L).offset()).isEqualTo(1_000);
        assertThat(group.claim("a", 3).offset()).isEqualTo(10);

        assertThat(group.overview().partitions())
                .extracting(PartitionDetail::committedOffset, PartitionDetail::endOffset)
                .containsExactly(tuple(10L, 1_000L), tuple(500L, 1_000L), tuple(1_000L, 1_000L), tuple(null, 1_000L));
    }

    @Test
    void aRepeatedClaimUndoesNoCommit() {
        Granted first = group.claim("a", orders(0), 20L);
        group.commit("a", 0, first.token(), 42);

        assertThat(group.claim("a", orders(0), 20L)).isEqualTo(new Granted(first.token(), 42, first.session()));
    }

    @Test
    void aCommitIsRaisedToTheLogsStartButNeverLoweredToAnEndThatMayBeOld() {
        long token = group.claim("a", 0).token();
        group.commit("a", 0, token, 2_000);
        assertThat(group.claim("a", 0).offset()).isEqualTo(2_000);

        group.bounds = new LogBounds(3_000, 4_000);
        assertThat(group.claim("a", 0).offset()).isEqualTo(3_000);
    }

    @Test
    void withoutALeaderOnlyACommittedOffsetCanBeGiven() {
        group.release("a", 0, group.claim("a", orders(0), 20L).token());
        group.cluster.unreadable.addAll(List.of(group.id(0), group.id(1)));

        refused("LEADER_NOT_AVAILABLE", () -> group.claim("a", orders(0), 30L));
        refused("LEADER_NOT_AVAILABLE", () -> group.claim("a", 1));
        assertThat(group.detail(1).holder()).isNull();
        assertThat(group.detail(1).endOffset()).isNull();
        assertThat(group.claim("a", 0).offset()).isEqualTo(20);
    }

    @Test
    void onlyMembersClaimAndOnlyTheGroupsPartitions() {
        refused("UNKNOWN_MEMBER_ID", () -> group.claim("c", 0));
        refused("UNKNOWN_TOPIC_OR_PARTITION", () -> group.claim("a", 4));
        refused("TOPIC_NOT_IN_GROUP", () -> group.claim("a", new TopicPartition("payments", 0), null));
    }

    @Test
    void aStalledMemberThatWakesCanCommitNothingEvenAfterRegisteringAgain() {
        long token = group.claim("a", 0).token();
        group.advanceMs(TIMEOUT_MS - 1, "b");
        group.commit("a", 0, token, 20);
        refused("ALREADY_CLAIMED", () -> group.claim("b", 0));

        group.advanceMs(1);

        refused("STALE_TOKEN", () -> group.commit("a", 0, token, 30));
        refused("UNKNOWN_MEMBER_ID", () -> group.heartbeat("a"));
        group.join("a");
        assertThat(group.claim("a", 0).offset()).isEqualTo(20);
        refused("STALE_TOKEN", () -> group.commit("a", 0, token, 30));
    }

    @Test
    void aPlainOffsetCommitIsTakenOnlyWhileThereIsNoMember() {
        assertThat(plainCommit()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.detail(0).committedOffset()).isNull();

        group.leave("a");
        group.leave("b");

        assertThat(plainCommit()).isEqualTo(Errors.NONE);
        assertThat(group.detail(0).committedOffset()).isEqualTo(99);
    }

    @Test
    void aNewCoordinatorKeepsClaimsAndGivesEverySessionAFullTimeout() {
        long token = group.claim("a", 0).token();
        group.advanceMs(TIMEOUT_MS - 1, "b");
        Overview before = group.overview();

        group.failOver();

        assertThat(group.overview()).isEqualTo(before);
        group.advanceMs(TIMEOUT_MS - 1, "b");
        group.commit("a", 0, token, 20);
        group.advanceMs(1);
        assertThat(group.claim("b", 0).offset()).isEqualTo(20);
    }

    @Test
    void aDeposedCoordinatorRenewsAndGrantsNothing() {
        group.claim("a", 0);
        var waiting = group.waiting("b");
        ClaimedGroups deposed = group.failOver();

        List<CompletableFuture<?>> calls = new ArrayList<>(List.of(waiting));
        calls.add(deposed.heartbeat(GROUP, "a", PLAIN, "default"));
        calls.add(deposed.register(GROUP, identity("a"), reading("orders")));
        group.advanceMs(TIMEOUT_MS);
        assertThat(calls).noneMatch(CompletableFuture::isDone);

        group.advanceMs(60_000);
        calls.forEach(call -> refused("COORDINATOR_NOT_AVAILABLE", () -> group.answer(call)));
    }

    @Test
    void aDeposedCoordinatorDoesNotRepeatAClaimThatHasPassedOn() {
        long token = group.claim("a", 0).token();
        ClaimedGroups deposed = group.failOver();
        group.release("a", 0, token);
        group.claim("b", 0);

        var again = deposed.claim(GROUP, orders(0), new ClaimRequest("a", null));
        group.advanceMs(1_000);

        assertThat(again).isNotDone();
    }

    @Test
    void aDeposedCoordinatorDoesNotDenyWhatItHasNotSeen() {
        ClaimedGroups deposed = group.failOver();
        group.join("c");
        long token = group.claim("c", 0).token();

        var heartbeat = deposed.heartbeat(GROUP, "c", PLAIN, "default");
        var release = deposed.release(GROUP, orders(0), "c", token);
        group.advanceMs(1_000);

        assertThat(heartbeat).isNotDone();
        assertThat(release).isNotDone();
    }

    @Test
    void aRenewalIsNotConfirmedByAWriteThatLeftBeforeIt() {
        group.log.acknowledgesAtOnce = false;
        var first = group.send("a", PLAIN);
        var second = group.send("b", PLAIN);

        group.log.acknowledge(1);
        group.scheduler.runDue();

        assertThat(first).isCompleted();
        assertThat(second).isNotDone();
    }

    @Test
    void renewalsThatArriveTogetherShareOneRecord() {
        long endOffset = group.log.endOffset();

        var news = Stream.of("a", "b", "a", "b")
                .map(member -> group.groups.heartbeat(GROUP, member, PLAIN, "default"))
                .toList();

        news.forEach(group::answer);
        assertThat(group.log.endOffset()).isEqualTo(endOffset + 1);
    }

    private Errors plainCommit() {
        OffsetCommitResponseData reply =
                group.answer(group.coordinator.commitOffsets(GroupScenario.commitRequest("orders", 0, 99), (short) 9));
        return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
    }
}
