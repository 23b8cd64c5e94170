package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class JoiningTest extends MemberScenario {
    @Test
    void aTakenSlotIsWaitedForUntilItsHolderWouldHaveExpired() {
        broker.refusal = new ClaimedGroupException("SLOT_TAKEN", "Slot 0 is taken.");
        long startMs = broker.nowMs();

        assertThatThrownBy(() -> join(ORDERS.withSlot(0, 2)))
                .isInstanceOf(JoinRefusedException.class)
                .hasMessage("Slot 0 is taken.");
        assertThat(broker.nowMs() - startMs).isEqualTo(15_000);
    }

    @Test
    void anyOtherRefusalIsThrownAtOnce() {
        broker.refusal = new ClaimedGroupException("GROUP_MISMATCH", "The group has 3 slots.");

        assertThatThrownBy(() -> join(ORDERS)).isInstanceOf(JoinRefusedException.class);
        assertThat(broker.calls).containsExactly("register");
    }

    @Test
    void joiningASilentClusterTimesOut() {
        broker.unreachable = true;

        assertThatThrownBy(() -> join(ORDERS))
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("silent");
    }

    @Test
    void aRefusalToRegisterAgainIsThrownByPollAfterTheLossesAndTheMemberKeepsTrying() {
        startReading();
        broker.endSession();
        beat();
        broker.refusal = new ClaimedGroupException("SLOT_TAKEN", "Slot 0 is taken.");
        beat();

        assertThatThrownBy(this::poll).isInstanceOf(JoinRefusedException.class);
        assertThat(heard.take()).containsExactly("suspended", "lost orders-0");

        broker.refusal = null;
        registerAgain();
        poll();
        assertThat(heard.take()).containsExactly("resumed");
    }

    @Test
    void startOffsetsAreSentAgainOnlyUntilTheStartHasHappened() {
        broker.state = GroupView.State.AWAITING_SLOTS;
        join(ORDERS.withSlots(2)
                .withStart(new CoordinatedStart("k", Map.of(P0, 5L), CoordinatedStart.OnConflict.SMALLER)));
        broker.endSession();
        broker.state = GroupView.State.OPEN;
        registerAgain();
        broker.endSession();
        registerAgain();

        assertThat(broker.registrations)
                .extracting(options -> options.start.offsets().size())
                .containsExactly(1, 1, 0);
    }
}
