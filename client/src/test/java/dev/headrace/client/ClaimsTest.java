package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.junit.jupiter.api.Test;

class ClaimsTest extends MemberScenario {
    @Test
    void aClaimThatTimedOutButWasGrantedIsReleasedByALaterPoll() {
        join(ORDERS);
        broker.mute = true;
        assertThatThrownBy(() -> claim(P0))
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("claim orders-0")
                .hasMessageContaining("The test's node is silent.");
        broker.mute = false;
        assertThat(broker.memberHolds(P0)).isTrue();

        beat();
        assertThat(poll()).isEmpty();
        assertThat(broker.memberHolds(P0)).isFalse();
    }

    @Test
    void aReleaseThatArrivesLateCannotTakeAwayTheNextClaim() {
        Claim first = startReading();
        broker.unreachable = true;
        assertThatThrownBy(() -> member.release(P0)).isInstanceOf(TimeoutException.class);
        broker.unreachable = false;

        Claim second = member.claim(P0, OptionalLong.of(9));

        assertThat(second.startOffset()).isEqualTo(9);
        assertThatThrownBy(() -> broker.release(P0, first.token(), 1)).hasMessage("The token is stale.");
        assertThat(broker.memberHolds(P0)).isTrue();
    }

    @Test
    void oneStaleClaimDoesNotKeepTheOthersFromBeingCommitted() {
        Claim first = startReading();
        claim(P1);
        beat();
        poll();
        broker.orderSeek(P0, 40);

        assertThatThrownBy(member::commitPositions)
                .isInstanceOfSatisfying(
                        StaleClaimException.class, e -> assertThat(e.claims()).containsExactly(first));
        assertThat(broker.committed).containsEntry(P0, 40L).containsEntry(P1, 1L);
    }

    @Test
    void onlyWhatHasMovedIsCommitted() {
        startReading();
        member.commitPositions();
        member.commitPositions();

        assertThat(broker.calls).containsExactly("commit orders-0");
    }

    @Test
    void aFetchThatFailsCountsNothingAsRead() {
        startReading();
        duringFetch = () -> {
            throw new KafkaException("a bad record");
        };
        assertThatThrownBy(this::poll).hasMessage("a bad record");
        member.commitPositions();
        assertThat(broker.committed).containsEntry(P0, 1L);

        member.seek(P0, 2);
        assertThat(poll()).containsExactly("orders-0@2");
    }

    @Test
    void theApplicationsPauseOutlastsASeek() {
        startReading();
        member.setPaused(List.of(P0), true);
        broker.orderSeek(P0, 40);
        beat();
        assertThat(poll()).isEmpty();

        member.setPaused(List.of(P0), false);
        assertThat(poll()).containsExactly("orders-0@40");
    }

    @Test
    void aWakeupEndsOnePoll() {
        startReading();
        wakeup.set(true);

        assertThatThrownBy(this::poll).isInstanceOf(WakeupException.class);
        assertThat(poll()).containsExactly("orders-0@1");
    }

    @Test
    void misuseIsRefusedBeforeAnyCall() {
        Claim claim = startReading();

        assertThatThrownBy(() -> claim(P0)).hasMessageContaining("Release it first");
        assertThatThrownBy(() -> member.claim(P1, OptionalLong.of(-1))).hasMessageContaining("negative");
        assertThatThrownBy(() -> member.commit(Map.of(claim, -1L))).hasMessageContaining("negative");
        assertThatThrownBy(() -> member.seek(P1, 0)).hasMessageContaining("no claim on orders-1");
        assertThat(broker.calls).isEmpty();
    }
}
