package dev.headrace.coordinator;

import static dev.headrace.coordinator.Client.REBALANCE_MS;
import static dev.headrace.coordinator.Client.SESSION_MS;
import static dev.headrace.coordinator.FakeCluster.DELAY_MS;
import static org.apache.kafka.common.protocol.Errors.MEMBER_ID_REQUIRED;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RebalanceTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final Client b = group.client("b");
    private final Client c = group.client("c");

    @AfterEach
    void theLogRebuildsTheState() {
        group.assertLogRebuildsState();
    }

    @Test
    void aNewClientGetsMemberIdRequiredAndJoinsWithThatId() {
        assertThat(a.joinOnce().joinError()).isEqualTo(MEMBER_ID_REQUIRED);
        assertThat(a.id).startsWith("a-");
        assertThat(group.state()).isEqualTo("Empty");

        a.joinOnce();
        group.advanceMs(DELAY_MS - 1);
        assertThat(a.joined).isNull();
        group.advanceMs(1);

        assertThat(a.generation).isOne();
        assertThat(a.joined.leader()).isEqualTo(a.id);
    }

    @Test
    void anOldClientJoinsInOneStep() {
        a.version = 3;
        a.joinOnce();
        group.advanceMs(DELAY_MS);

        assertThat(a.joinError()).isEqualTo(NONE);
    }

    @Test
    void twoClientsWithTheSameNameAreTwoMembers() {
        Client twin = group.client("a");
        group.stabilize(a, twin);

        assertThat(group.memberIds()).containsExactly(a.id, twin.id).doesNotHaveDuplicates();
    }

    @Test
    void theFirstRoundWaitsOnlyWhileMembersKeepArriving() {
        a.join();
        group.advanceMs(80);
        b.join();
        group.advanceMs(80);
        c.join();
        group.advanceMs(DELAY_MS - 1);
        assertThat(a.joined).isNull();

        group.advanceMs(1);

        assertThat(a.joined.members()).hasSize(3);
    }

    @Test
    void theFirstRoundEndsAtTheRebalanceTimeoutHoweverManyArrive() {
        for (Client client : List.of(a, b, c)) {
            client.rebalanceMs = 200;
            client.join();
            group.advanceMs(70);
        }

        assertThat(a.joined.members()).hasSize(3);
    }

    @Test
    void metadataGoesToTheLeaderUnchangedAndFollowersWaitForItsAssignment() {
        a.protocolType = "connect";
        b.protocolType = "connect";
        b.metadata = new byte[] {-1, 0, 7};
        group.gather(a, b);
        assertThat(a.joined.members()).map(JoinGroupResponseMember::metadata).containsExactly(a.metadata, b.metadata);
        assertThat(b.joined.members()).isEmpty();

        assertThat(b.sync().synced).isNull();
        a.sync();

        assertThat(b.assignment()).isEqualTo(b.id + "@1");
        assertThat(b.synced.protocolType()).isEqualTo("connect");
    }

    @Test
    void aMemberThatTheLeaderLeftOutLosesItsOldAssignment() {
        group.stabilize(a, b);
        a.join();
        b.join();
        var request = a.syncRequest();
        request.assignments().stream()
                .filter(each -> each.memberId().equals(b.id))
                .forEach(each -> each.setMemberId("stranger"));

        a.sync(request);

        assertThat(b.sync().assignment()).isEmpty();
    }

    @Test
    void theProtocolIsTheFavouriteAmongThoseThatAllSupport() {
        a.protocols = List.of("own", "range", "sticky");
        b.protocols = List.of("own", "sticky", "range");
        c.protocols = List.of("sticky", "sticky", "range");
        group.gather(a, b, c);

        assertThat(a.joined.protocolName()).isEqualTo("sticky");
    }

    @Test
    void theBarrierHoldsEveryoneUntilAllHaveRejoined() {
        group.stabilize(a, b);

        c.join();
        assertThat(a.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        a.join();
        assertThat(a.joined).isNull();
        assertThat(c.joined).isNull();
        b.join();

        assertThat(List.of(a, b, c)).allMatch(client -> client.generation == 2);
        assertThat(c.joined.leader()).isEqualTo(a.id);
    }

    @Test
    void theBarrierWaitsForAnInvitedClientUntilItsSessionEnds() {
        group.stabilize(a);
        b.joinOnce();

        a.join();
        assertThat(a.joined).isNull();
        group.advanceMs(SESSION_MS);

        assertThat(a.generation).isEqualTo(2);
        assertThat(b.joinOnce().joinError()).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void changedMetadataStartsANewRoundAndUnchangedDoesNot() {
        group.stabilize(a, b);
        assertThat(b.join().generation).isOne();
        assertThat(group.state()).isEqualTo("Stable");

        b.metadata = Client.subscription("orders", "payments");
        b.join();
        a.join();

        assertThat(b.generation).isEqualTo(2);
        assertThat(a.joined.members().get(1).metadata()).isEqualTo(b.metadata);
    }

    @Test
    void aLeaderThatLostItsJoinReplyGetsItAgain() {
        group.gather(a, b);
        var first = a.joined;

        assertThat(a.join().joined).isEqualTo(first);
    }

    @Test
    void aSilentMemberIsRemovedAtItsSessionTimeout() {
        group.stabilize(a, b);
        group.advanceMs(SESSION_MS - 1, b);
        assertThat(group.state()).isEqualTo("Stable");

        group.advanceMs(1);

        assertThat(a.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
        assertThat(b.join().joined.leader()).isEqualTo(b.id);
    }

    @Test
    void aMemberThatHeartbeatsButNeverRejoinsIsRemovedWhileTheWaitingOneLives() {
        group.stabilize(a, b);
        a.join();
        group.advanceMs(REBALANCE_MS - 1, b);
        assertThat(a.joined).isNull();

        group.advanceMs(1);

        assertThat(a.generation).isEqualTo(2);
        assertThat(group.memberIds()).containsExactly(a.id);
    }

    @Test
    void versionZeroUsesTheSessionTimeoutForTheBarrier() {
        a.version = 0;
        b.version = 0;
        group.stabilize(a, b);
        a.join();

        group.advanceMs(SESSION_MS, b);

        assertThat(group.memberIds()).containsExactly(a.id);
    }

    @Test
    void aLeaderThatNeverAssignsIsRemoved() {
        group.gather(a, b);
        b.sync();

        group.advanceMs(REBALANCE_MS, a);

        assertThat(b.syncError()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(group.memberIds()).containsExactly(b.id);
    }

    @Test
    void aNewcomerSendsWaitingFollowersBackWithRebalanceInProgress() {
        group.gather(a, b);
        b.sync();

        c.join();

        assertThat(b.syncError()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(a.sync().syncError()).isEqualTo(REBALANCE_IN_PROGRESS);
    }

    @Test
    void aRepeatedRequestAnswersTheOneItReplaces() {
        group.stabilize(a, b);
        var firstJoin = a.sendJoin();
        a.join();
        assertThat(group.answer(firstJoin).errorCode()).isEqualTo(REBALANCE_IN_PROGRESS.code());

        b.join();
        var firstSync = group.coordinator.sync(b.syncRequest());
        b.sync();
        assertThat(group.answer(firstSync).errorCode()).isEqualTo(REBALANCE_IN_PROGRESS.code());
    }

    @Test
    void membersLeaveInABatchWithAnErrorEach() {
        group.stabilize(a, b, c);

        assertThat(group.leave(a.identity(), new MemberIdentity().setMemberId("nobody"), b.identity(), a.identity()))
                .containsExactly(NONE, UNKNOWN_MEMBER_ID, NONE, UNKNOWN_MEMBER_ID);

        assertThat(c.join().generation).isEqualTo(2);
    }

    @Test
    void anEmptiedGroupTakesAnotherProtocolTypeAndKeepsCounting() {
        group.stabilize(a);
        a.leave();
        assertThat(group.state()).isEqualTo("Empty");

        b.protocolType = "connect";
        group.stabilize(b);

        assertThat(b.generation).isEqualTo(3);
    }

    @Test
    void membersCarryOnAfterAReloadWithAFullSession() {
        group.stabilize(a, b);
        group.advanceMs(SESSION_MS - 1);

        group.reload();
        group.advanceMs(SESSION_MS - 1);

        assertThat(a.heartbeat()).isEqualTo(NONE);
        assertThat(a.sync().assignment()).isEqualTo(a.id + "@1");
        group.advanceMs(1);
        assertThat(group.memberIds()).containsExactly(a.id);
    }

    @Test
    void aRoundGoesOnAfterAReloadInEitherPhase() {
        group.stabilize(a, b);
        c.join();

        group.reload();
        assertThat(c.joinError()).isEqualTo(NOT_COORDINATOR);
        assertThat(a.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        List.of(a, b, c).forEach(Client::join);
        c.sync();

        group.reload();
        assertThat(c.syncError()).isEqualTo(NOT_COORDINATOR);
        a.sync();
        assertThat(c.sync().assignment()).isEqualTo(c.id + "@2");
    }

    @Test
    void aGenerationIsAnnouncedOnlyOnceItIsAcknowledged() {
        a.join();
        group.log.acknowledgesAtOnce = false;
        group.advanceMs(DELAY_MS);
        assertThat(a.joined).isNull();

        group.log.acknowledgesAtOnce = true;
        group.log.acknowledgeAll();
        group.scheduler.runDue();

        assertThat(a.generation).isOne();
    }
}
