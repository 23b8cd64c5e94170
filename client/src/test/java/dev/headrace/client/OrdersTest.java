package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class OrdersTest extends MemberScenario {
    @Test
    void aSeekDropsWhatWasFetchedAndIsAcknowledgedOnlyOnceCarriedOut() {
        startReading();
        broker.orderSeek(P0, 40);
        duringFetch = this::beat;
        assertThat(poll()).isEmpty();
        beat();
        assertThat(broker.orders).hasSize(1);

        assertThat(poll()).containsExactly("orders-0@40");
        beat();
        assertThat(broker.orders).isEmpty();
        assertThat(poll()).containsExactly("orders-0@41");
        assertThat(heard.take()).containsExactly("moved orders-0 to 40");

        member.commitPositions();
        assertThat(broker.committed).containsEntry(P0, 42L);
    }

    @Test
    void aBatchThatIsHeldBackForOnePartitionSkipsNothingOfAnother() {
        startReading();
        claim(P1);
        beat();
        broker.orderSeek(P1, 40);
        duringFetch = this::beat;

        assertThat(poll()).isEmpty();
        assertThat(poll()).containsExactly("orders-0@1", "orders-1@40");
    }

    @Test
    void workFromBeforeASeekCannotUndoIt() {
        Claim before = startReading();
        broker.orderSeek(P0, 40);

        assertThatThrownBy(member::commitPositions).isInstanceOf(StaleClaimException.class);
        assertThat(poll()).as("records under a token known to be stale").isEmpty();
        beat();
        poll();
        assertThatThrownBy(() -> member.commit(Map.of(before, 1L))).isInstanceOf(StaleClaimException.class);

        assertThat(broker.committed).containsEntry(P0, 40L);
        assertThat(member.holds(before)).isFalse();
        assertThat(member.holds(member.claims().get(P0))).isTrue();
    }

    @Test
    void anOrderWhoseAcknowledgementWasLostIsNotCarriedOutTwice() {
        startReading();
        broker.orderSeek(P0, 40);
        beat();
        poll();
        broker.unreachable = true;
        beat();
        broker.unreachable = false;
        beat();

        assertThat(broker.orders).isEmpty();
        assertThat(poll()).containsExactly("orders-0@41");
    }

    @Test
    void aSeekForAnEarlierClaimDoesNotMoveALaterOne() {
        startReading();
        broker.orderSeek(P0, 40);
        beat();
        member.release(P0);
        member.claim(P0, OptionalLong.of(7));
        beat();

        assertThat(poll()).containsExactly("orders-0@7");
    }

    @Test
    void aPauseKeepsTheClaimAndTheResumeMissesNothing() {
        Claim claim = startReading();
        broker.orderPause("orders");
        duringFetch = this::beat;
        assertThat(poll()).isEmpty();
        assertThat(poll()).isEmpty();
        beat();
        assertThat(broker.orders).isEmpty();
        member.setPaused(List.of(P0), false);
        assertThat(poll()).isEmpty();
        assertThat(member.holds(claim)).isTrue();

        broker.orderPause();
        beat();
        assertThat(poll()).containsExactly("orders-0@1");
    }

    @Test
    void aPauseThatWasLiftedBetweenSessionsIsForgotten() {
        startReading();
        broker.orderPause("orders");
        beat();
        poll();
        broker.endSession();
        registerAgain();
        poll();

        claim(P0);
        beat();
        assertThat(poll()).containsExactly("orders-0@0");
    }

    @Test
    void aReleaseLetsTheListenerCommitFirst() {
        heard = new Transcript() {
            @Override
            public void onReleasing(Claim claim) {
                super.onReleasing(claim);
                member.commitPositions();
            }
        };
        startReading();
        broker.orderRelease(P0);
        duringFetch = this::beat;

        assertThat(poll()).isEmpty();
        assertThat(poll()).isEmpty();
        beat();

        assertThat(heard.take()).containsExactly("releasing orders-0");
        assertThat(broker.committed).containsEntry(P0, 1L);
        assertThat(broker.memberHolds(P0)).isFalse();
        assertThat(broker.orders).isEmpty();
    }

    @Test
    void aListenerThatThrowsIsNotCalledTwiceAndLosesNoOtherNews() {
        heard = new Transcript() {
            @Override
            public void onLost(Claim claim) {
                super.onLost(claim);
                throw new IllegalStateException("a bug in the application");
            }
        };
        startReading();
        claim(P1);
        poll();
        heard.take();
        broker.endSession();
        registerAgain();

        assertThatThrownBy(this::poll).hasMessage("a bug in the application");
        assertThatThrownBy(this::poll).hasMessage("a bug in the application");
        assertThat(poll()).isEmpty();
        assertThat(heard.take()).containsExactly("lost orders-0", "lost orders-1");
    }
}
