package dev.headrace.coordinator;

import static dev.headrace.coordinator.TransactionScenario.A;
import static dev.headrace.coordinator.TransactionScenario.B;
import static dev.headrace.coordinator.TransactionScenario.ORDERS;
import static dev.headrace.coordinator.TransactionScenario.TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.PartitionState;
import dev.headrace.coordinator.TransactionScenario.Flight;
import dev.headrace.coordinator.markers.Courier;
import dev.headrace.coordinator.markers.MarkerReceiver;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import java.util.HashMap;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkerDeliveryTest {
    private final TransactionScenario s = new TransactionScenario();

    @Test
    void transactionsThatEndTogetherShareADeliveryToEachNode() {
        var producers = new HashMap<String, Producer>();
        for (String id : List.of("a", "b", "c")) {
            Producer producer = s.granted(s.coordinator.init(id, TIMEOUT_MS, null));
            s.now(s.coordinator.enrol(new Enrolment(id, producer.id(), producer.epoch(), List.of(A, B), true)));
            producers.put(id, producer);
        }

        producers.forEach((id, producer) -> {
            var unused = s.coordinator.end(id, producer, true, true, 0);
        });
        s.clock.runDue();

        assertThat(s.deliveries).isEqualTo(2);
        assertThat(s.markersIn(A)).hasSize(3);
        assertThat(s.markersIn(B)).hasSize(3);
    }

    @Test
    void aMarkerWaitsForALeaderHoweverLongAndFollowsIt() {
        Producer producer = s.begin(A, B);
        s.lead(A, PartitionState.NO_LEADER);
        s.granted(s.commit(producer, true));
        s.clock.advanceMs(10 * TIMEOUT_MS);
        assertThat(s.state()).isEqualTo("PrepareCommit");

        s.lead(A, 2);
        s.clock.advanceMs(500);

        assertThat(s.state()).isEqualTo("CompleteCommit");
        assertThat(s.markersIn(A)).hasSize(1).isEqualTo(s.markersIn(B));
    }

    @Test
    void aStalledPartitionDoesNotHoldUpAnotherTransactionInItsDelivery() {
        s.lead(B, 1);
        Producer slow = s.granted(s.coordinator.init("slow", TIMEOUT_MS, null));
        s.now(s.coordinator.enrol(new Enrolment("slow", slow.id(), slow.epoch(), List.of(B), true)));
        Producer producer = s.begin(A);
        s.stalled.add(B);

        var unused = s.coordinator.end("slow", slow, true, true, 0);
        s.granted(s.commit(producer, true));
        assertThat(s.deliveries).isOne();
        s.clock.advanceMs(MarkerReceiver.MAX_WAIT_MS);

        assertThat(s.state()).isEqualTo("CompleteCommit");
        assertThat(s.now(s.coordinator.describe("slow")).transactionState()).isEqualTo("PrepareCommit");
    }

    @Test
    void aNewCoordinatorFinishesWhatWasDecidedThoughNobodyHeardSo() {
        Producer producer = s.begin(A);
        s.log.acknowledgesAtOnce = false;
        var unheard = s.commit(producer, true);
        s.clock.runDue();
        s.log.acknowledgesAtOnce = true;

        s.moveCoordinator(1).resign(0);

        assertThat(s.now(unheard).error()).isEqualTo(Errors.NOT_COORDINATOR);
        assertThat(s.markersIn(A)).containsExactly(new Marker(producer.id(), (short) 1, true, 2, true));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMarkerThatWasGivenUpForLostDoesNotEndTheNextTransaction(boolean leaderRestarts) {
        Producer producer = s.begin(A);
        s.networkHolds = true;
        s.granted(s.commit(producer, false));
        Flight late = s.flights.remove(0);
        s.networkHolds = false;
        late.timeOut();
        s.clock.advanceMs(100);
        assertThat(s.now(s.add(producer, A))).isEqualTo(Errors.NONE);

        if (leaderRestarts) {
            s.restart(1);
        }
        s.arrive(late);
        s.clock.runDue();

        assertThat(s.markersIn(A)).hasSize(1);
    }

    @Test
    void aTopicThatIsDeletedAndMadeAgainNeedsNoMarkerAndGetsNone() {
        Producer producer = s.begin(A);
        var again = new Uuid(8, 8);
        s.image = s.image.withTopicDeleted(ORDERS).withTopic(TransactionScenario.topic(again, "orders", 1));

        assertThat(s.verify(producer, new PartitionId(again, 0))).isEqualTo(Errors.TRANSACTION_ABORTABLE);
        s.granted(s.commit(producer, true));

        assertThat(s.state()).isEqualTo("CompleteCommit");
        assertThat(s.deliveries).isZero();
    }

    @Test
    void aTopicThatIsMerelyUnknownIsWaitedForButNotForEver() {
        var coming = new PartitionId(new Uuid(8, 8), 0);
        var forgotten = new PartitionId(new Uuid(9, 9), 0);
        s.granted(s.commit(s.begin(coming, forgotten), true));
        s.clock.advanceMs(Courier.ABSENCE_MS / 2);

        s.image = s.image.withTopic(TransactionScenario.topic(coming.topicId(), "new", 1));
        s.clock.advanceMs(500);
        assertThat(s.markersIn(coming)).hasSize(1);
        assertThat(s.state()).isEqualTo("PrepareCommit");
        s.clock.advanceMs(Courier.ABSENCE_MS / 2);
        assertThat(s.state()).isEqualTo("CompleteCommit");
    }

    @Test
    void aPartitionThatKnowsALaterEpochOfTheProducerIsNotAskedAgain() {
        s.onMarker = (partition, marker) -> {
            throw new Refusal(Errors.INVALID_PRODUCER_EPOCH, "later");
        };

        s.granted(s.abort(s.begin(A), true));

        assertThat(s.state()).isEqualTo("CompleteAbort");
    }

    @Test
    void aCoordinatorThatResignsStopsTrying() {
        Producer producer = s.begin(A);
        s.stalled.add(A);
        s.granted(s.commit(producer, true));

        s.coordinator.resign(0);
        s.clock.advanceMs(10_000);

        assertThat(s.deliveries).isOne();
        assertThat(s.clock.pendingTasks()).isZero();
    }
}
