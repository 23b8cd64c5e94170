package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LeaseTest extends MemberScenario {
    @Test
    void theLeaseRunsFromTheSendingOfAHeartbeatAndEndsATenthEarly() {
        Claim claim = startReading();
        broker.heartbeatMs = 3_000;
        beat();

        broker.sleepMs(5_999);
        assertThat(poll()).containsExactly("orders-0@1");
        assertThat(member.holds(claim)).isTrue();

        broker.sleepMs(1);
        assertThat(member.holds(claim)).isFalse();
        assertThat(poll()).isEmpty();
        assertThat(heard.take()).containsExactly("suspended");
    }

    @Test
    void claimsAndCommitsDoNotExtendTheLease() {
        startReading();
        broker.sleepMs(8_000);
        member.commitPositions();
        Claim second = claim(P1);

        broker.sleepMs(1_000);
        assertThat(member.holds(second)).isFalse();
        assertThat(poll()).isEmpty();
    }

    @Test
    void recordsFetchedBeforeTheProcessStalledAreHeldBackAndNotSkipped() {
        Claim claim = startReading();
        duringFetch = () -> broker.sleepMs(20_000);

        assertThat(poll()).isEmpty();
        member.commitPositions();
        assertThat(broker.committed).containsEntry(P0, 1L);
        assertThat(poll()).isEmpty();

        // As after a change of coordinator, the session has outlived the lease.
        beat();
        assertThat(poll()).containsExactly("orders-0@1");
        assertThat(heard.take()).containsExactly("suspended", "resumed");
        assertThat(member.holds(claim)).isTrue();
    }

    @Test
    void aReplyThatWaitedOutAStallGivesNoLease() {
        startReading();
        broker.whileReplyTravels = () -> broker.sleepMs(20_000);
        beat();

        assertThat(poll()).isEmpty();
    }

    @Test
    void aMemberWhoseSessionEndedCommitsNothingHearsOfTheLossAndRegistersAgain() {
        Claim claim = startReading();
        broker.sleepMs(20_000);
        broker.endSession();
        broker.setHolder(P0, "other");

        assertThatThrownBy(member::commitPositions)
                .isInstanceOfSatisfying(
                        StaleClaimException.class, e -> assertThat(e.claims()).containsExactly(claim))
                .hasMessage("The token is stale.");
        registerAgain();

        assertThat(member.holds(claim)).isFalse();
        assertThat(poll()).isEmpty();
        assertThat(heard.take()).containsExactly("lost orders-0");
        assertThat(member.claims()).isEmpty();
        assertThat(broker.committed).isEmpty();
        assertThat(claim(P1).token()).isGreaterThan(claim.token());
    }

    @Test
    void aSilentNodeLeavesTimeToAskAnotherWithinTheLease() {
        Claim claim = startReading();
        broker.heartbeatMs = 2_000;
        beat();
        assertThat(broker.lastHeartbeat.waitMs()).isEqualTo(2_000);

        broker.unreachable = true;
        broker.sleepMs(beat());
        broker.unreachable = false;
        assertThat(member.holds(claim)).isTrue();

        beat();
        assertThat(broker.lastHeartbeat.waitMs()).isZero();
    }

    @Test
    void heartbeatsThatAreAnsweredAtOnceAreNotSentInATightLoop() {
        startReading();
        assertThat(beat()).isEqualTo(500);
    }

    @Test
    void aHungApplicationStopsTheHeartbeatsWithoutLeavingAndItsNextPollStartsThem() {
        startReading();
        broker.sleepMs(100_000);
        beat();
        broker.sleepMs(1);
        beat();
        assertThat(broker.calls).containsExactly("heartbeat");

        poll();
        beat();
        assertThat(broker.calls).containsExactly("heartbeat", "heartbeat");
    }

    @Test
    void aHeartbeatOlderThanAClaimNeitherEndsItNorStartsItsReading() {
        join(ORDERS);
        broker.whileReplyTravels = () -> claim(P0);
        beat();
        broker.whileReplyTravels = () -> {};

        assertThat(poll()).isEmpty();
        beat();
        assertThat(poll()).containsExactly("orders-0@0");
        assertThat(heard.take()).containsExactly("claimed orders-0 at 0");
    }

    @Test
    void aDeletedTopicLosesItsClaim() {
        startReading();
        broker.listings.clear();
        duringFetch = this::beat;

        assertThat(poll()).isEmpty();
        assertThat(poll()).isEmpty();
        assertThat(heard.take()).containsExactly("lost orders-0");
    }

    @Test
    void theClockCountsASleepOfTheMachineAndIgnoresAWallClockThatGoesBack() {
        var monotonic = new AtomicLong(5);
        var wall = new AtomicLong(1_000_000);
        var clock = new SystemClock(monotonic::get, wall::get);
        long start = clock.nowMs();

        wall.addAndGet(-500_000);
        assertThat(clock.nowMs()).isEqualTo(start);
        wall.addAndGet(60_000);
        assertThat(clock.nowMs()).isEqualTo(start + 60_000);
        monotonic.addAndGet(7_000);
        wall.addAndGet(7_000);
        assertThat(clock.nowMs()).isEqualTo(start + 67_000);
    }
}
