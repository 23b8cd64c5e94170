package dev.headrace.coordinator;

import static dev.headrace.coordinator.TransactionScenario.A;
import static dev.headrace.coordinator.TransactionScenario.B;
import static dev.headrace.coordinator.TransactionScenario.ID;
import static dev.headrace.coordinator.TransactionScenario.ORDERS;
import static dev.headrace.coordinator.TransactionScenario.TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.transaction.Census;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
    private final TransactionScenario s = new TransactionScenario();

    private static Producer later(Producer producer, int epochs) {
        return new Producer(producer.id(), (short) (producer.epoch() + epochs));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void neitherReplyNorMarkerLeavesBeforeTheDecisionIsAcknowledged(boolean bumps) {
        Producer producer = s.begin(A, B);
        s.log.acknowledgesAtOnce = false;

        var commit = s.commit(producer, bumps);
        s.clock.runDue();
        assertThat(commit).isNotDone();
        assertThat(s.deliveries).isZero();

        s.log.acknowledge(1);
        Producer next = s.granted(commit);
        assertThat(next).isEqualTo(later(producer, bumps ? 1 : 0));
        assertThat(s.markersIn(A))
                .containsExactly(new Marker(producer.id(), next.epoch(), true, 1, bumps))
                .isEqualTo(s.markersIn(B));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRepeatedEndGetsTheSameAnswerAndTheOppositeIsRefused(boolean bumps) {
        Producer producer = s.begin(A);
        s.networkHolds = true;
        Producer next = s.granted(s.commit(producer, bumps));

        assertThat(s.granted(s.commit(producer, bumps))).isEqualTo(next);
        s.releaseNetwork();
        s.moveCoordinator(0);
        assertThat(s.granted(s.commit(producer, bumps))).isEqualTo(next);
        assertThat(s.now(s.abort(producer, bumps)).error()).isEqualTo(Errors.INVALID_TXN_STATE);
        assertThat(s.markersIn(A)).hasSize(1);
    }

    @Test
    void lateRequestsOfOneEpochLeaveTheNextTransactionAlone() {
        Producer first = s.begin(A);
        Producer second = s.granted(s.commit(first, true));
        s.now(s.add(second, A));

        assertThat(s.now(s.commit(first, true)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.abort(first, true)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.add(first, B))).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.coordinator.init(ID, TIMEOUT_MS, first)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.state()).isEqualTo("Ongoing");
        assertThat(s.describe().topics().find("orders").partitions()).containsExactly(0);
    }

    @Test
    void aLateEndOfTheOlderProtocolLeavesTheNextTransactionAlone() {
        Producer producer = s.begin(A);
        s.connectionId = 1;
        assertThat(s.now(s.commit(producer, false)).error()).isEqualTo(Errors.CONCURRENT_TRANSACTIONS);
        s.granted(s.commit(producer, false));
        s.now(s.add(producer, A));

        var late = s.coordinator.end(ID, producer, true, false, 0);

        assertThat(s.now(late).error()).isEqualTo(Errors.CONCURRENT_TRANSACTIONS);
        assertThat(s.state()).isEqualTo("Ongoing");
        s.granted(s.abort(producer, false));
    }

    @Test
    void onlyThePartitionsOfAnOpenTransactionAreVerified() {
        Producer producer = s.begin(A);
        assertThat(s.verify(producer, A)).isEqualTo(Errors.NONE);
        assertThat(s.verify(producer, B)).isEqualTo(Errors.TRANSACTION_ABORTABLE);
        assertThat(s.verify(later(producer, 1), A)).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.verify(new Producer(1, producer.epoch()), A)).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);

        s.networkHolds = true;
        s.granted(s.commit(producer, false));
        assertThat(s.verify(producer, A)).isEqualTo(Errors.TRANSACTION_ABORTABLE);
    }

    @Test
    void aDeposedCoordinatorNeitherVerifiesNorDenies() {
        Producer producer = s.begin(A);
        TransactionCoordinator deposed = s.moveCoordinator(0);
        s.now(s.add(producer, A));
        s.granted(s.commit(producer, false));
        Producer successor = s.begin(A);
        s.granted(s.commit(successor, false));

        var verified = deposed.enrol(new Enrolment(ID, producer.id(), producer.epoch(), List.of(A), false));
        var denied = deposed.end(ID, successor, true, false, 0);
        s.clock.runDue();
        deposed.resign(0);

        assertThat(s.now(verified)).containsEntry(A, Errors.NOT_COORDINATOR);
        assertThat(s.now(denied).error()).isEqualTo(Errors.NOT_COORDINATOR);
    }

    @Test
    void theNextTransactionWaitsForTheMarkersAndSharesTheWriteThatCompletesTheLast() {
        Producer first = s.begin(A);
        s.networkHolds = true;
        var added = s.add(s.granted(s.commit(first, true)), A);
        s.clock.advanceMs(100);
        assertThat(added).isNotDone();

        s.log.acknowledgesAtOnce = false;
        s.releaseNetwork();
        s.log.acknowledge(1);

        assertThat(s.now(added)).isEqualTo(Errors.NONE);
    }

    @Test
    void theWaitIsLimitedInTimeAndNumber() {
        Producer producer = s.begin(A);
        s.networkHolds = true;
        s.granted(s.commit(producer, false));
        var held = IntStream.range(0, 1000).mapToObj(i -> s.add(producer, B)).toList();

        assertThat(s.now(s.add(producer, B))).isEqualTo(Errors.CONCURRENT_TRANSACTIONS);
        s.clock.advanceMs(2999);
        assertThat(held).noneMatch(CompletableFuture::isDone);
        s.clock.advanceMs(1);
        assertThat(held).allMatch(answer -> answer.getNow(null) == Errors.CONCURRENT_TRANSACTIONS);
        s.releaseNetwork();
        assertThat(s.state()).isEqualTo("CompleteCommit");
    }

    @Test
    void aNewProducerStartsOnceTheOldOnesTransactionIsAbortedAndFenced() {
        Producer old = s.begin(A);
        s.networkHolds = true;
        var starting = s.coordinator.init(ID, TIMEOUT_MS, null);

        assertThat(s.now(s.abort(old, true)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(starting).isNotDone();
        s.releaseNetwork();
        assertThat(s.granted(starting)).isEqualTo(later(old, 2));
        assertThat(s.markersIn(A)).containsExactly(new Marker(old.id(), (short) 1, false, 1, true));
        assertThat(s.now(s.commit(old, true)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.coordinator.init(ID, TIMEOUT_MS, old)).error()).isEqualTo(Errors.PRODUCER_FENCED);
    }

    @Test
    void anOwnerThatAsksForANewEpochMayAskAgain() {
        Producer producer = s.begin(A);

        Producer next = s.granted(s.coordinator.init(ID, TIMEOUT_MS, producer));
        s.moveCoordinator(0);

        assertThat(next).isEqualTo(later(producer, 1));
        assertThat(s.granted(s.coordinator.init(ID, TIMEOUT_MS, producer))).isEqualTo(next);
        assertThat(s.markersIn(A)).extracting(Marker::commit).containsExactly(false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplacedProducerStillHearsThatItsCommitSucceededAndCanDoNoMore(boolean bumps) {
        Producer old = s.begin(A);
        s.granted(s.commit(old, bumps));
        s.granted(s.commit(s.begin(A), bumps));
        Producer successor = s.begin(A);
        s.moveCoordinator(0);

        Producer told = s.granted(s.commit(old, bumps));

        assertThat(s.now(s.add(told, B))).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.verify(successor, A)).isEqualTo(Errors.NONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitThatIsNoLongerRememberedIsNotDenied(boolean bumps) {
        Producer forgotten = s.begin(A);
        s.granted(s.commit(forgotten, bumps));
        Producer remembered = s.begin(A);
        s.granted(s.commit(remembered, bumps));
        Producer aborted = s.begin(A);
        for (int owner = 0; owner < 7; owner++) {
            s.granted(s.commit(s.begin(A), bumps));
        }
        s.init();

        assertThat(s.now(s.commit(forgotten, bumps)).error()).isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(s.now(s.commit(remembered, bumps)).error()).isEqualTo(Errors.NONE);
        assertThat(s.now(s.commit(aborted, bumps)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.abort(forgotten, bumps)).error()).isEqualTo(Errors.PRODUCER_FENCED);
    }

    @Test
    void aTransactionThatOutlastsItsTimeIsAbortedAndItsProducerMayResume() {
        Producer producer = s.begin(A);
        s.clock.advanceMs(TIMEOUT_MS - 1);
        assertThat(s.now(s.add(producer, B))).isEqualTo(Errors.NONE);
        s.clock.advanceMs(1);

        assertThat(s.markersIn(B)).containsExactly(new Marker(producer.id(), (short) 1, false, 1, true));
        assertThat(s.now(s.commit(producer, true)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.now(s.commit(producer, false)).error()).isEqualTo(Errors.PRODUCER_FENCED);
        assertThat(s.granted(s.abort(producer, true))).isEqualTo(later(producer, 1));
        assertThat(s.coordinator.counts().timedOut()).isOne();
        assertThat(s.coordinator.counts().aborted()).isOne();
    }

    @Test
    void aNewCoordinatorKeepsTheDeadlineButLeavesTimeToFindIt() {
        s.begin(A);
        s.clock.advanceMs(20_000);
        s.moveCoordinator(0).resign(0);
        s.clock.advanceMs(TIMEOUT_MS - 20_001);
        assertThat(s.state()).isEqualTo("Ongoing");

        s.moveCoordinator(0).resign(0);
        s.clock.advanceMs(9_999);
        assertThat(s.state()).isEqualTo("Ongoing");
        s.clock.advanceMs(1);
        assertThat(s.state()).isEqualTo("CompleteAbort");
    }

    private Producer exhausted() {
        Producer producer = s.init();
        for (int epoch = 1; epoch < Short.MAX_VALUE; epoch++) {
            var unused = s.coordinator.init(ID, TIMEOUT_MS, null);
        }
        Producer last = later(producer, Short.MAX_VALUE - 1);
        assertThat(s.now(s.add(last, A))).isEqualTo(Errors.NONE);
        return last;
    }

    @Test
    void aCommitInTheLastEpochHandsOutANewIdOnceThereIsOne() {
        Producer last = exhausted();
        s.producerIdsFail = true;
        assertThat(s.now(s.commit(last, true)).error()).isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        s.producerIdsFail = false;
        s.networkHolds = true;

        Producer next = s.granted(s.commit(last, true));
        s.networkHolds = false;
        s.moveCoordinator(0);

        assertThat(next).isEqualTo(new Producer(last.id() + 1, (short) 0));
        assertThat(s.granted(s.commit(last, true))).isEqualTo(next);
        assertThat(s.markersIn(A)).containsExactly(new Marker(last.id(), Short.MAX_VALUE, true, 2, true));
        assertThat(s.now(s.add(next, A))).isEqualTo(Errors.NONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTimeOutInTheLastEpochNeedsNoNewIdUntilTheProducerResumes(boolean byAborting) {
        Producer last = exhausted();
        s.producerIdsFail = true;
        s.clock.advanceMs(TIMEOUT_MS);
        assertThat(s.markersIn(A)).containsExactly(new Marker(last.id(), Short.MAX_VALUE, false, 1, true));
        assertThat(s.now(s.add(later(last, 1), A))).isEqualTo(Errors.PRODUCER_FENCED);
        s.producerIdsFail = false;

        Producer next = s.granted(byAborting ? s.abort(last, true) : s.coordinator.init(ID, TIMEOUT_MS, last));

        assertThat(next).isEqualTo(new Producer(last.id() + 1, (short) 0));
    }

    @Test
    void anIdleIdExpiresAndAnUnfinishedOneDoesNot() {
        Producer producer = s.begin(A);
        s.granted(s.coordinator.init("idle", TIMEOUT_MS, null));
        s.set("transactional.id.expiration.ms", 1000);
        s.clock.advanceMs(999);
        assertThat(s.now(s.coordinator.census())).isEqualTo(new Census(2, 1, 0, 999));
        s.clock.advanceMs(5000);
        assertThat(s.now(s.coordinator.census()).ids()).isOne();

        s.granted(s.commit(producer, false));
        s.clock.advanceMs(1000);
        assertThat(s.clock.pendingTasks()).isZero();
        s.moveCoordinator(0);

        assertThat(s.describe().errorCode()).isEqualTo(Errors.TRANSACTIONAL_ID_NOT_FOUND.code());
        assertThat(s.now(s.add(producer, A))).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
        s.log.compactBelow(s.log.endOffset());
        assertThat(s.log.recordCount()).isZero();
    }

    @Test
    void idsBeyondTheLimitAreRefusedWhileKnownOnesWork() {
        s.set("transaction.state.log.max.ids.per.partition", 2);
        s.init();

        assertThat(s.now(s.coordinator.init("x".repeat(257), TIMEOUT_MS, null)).error())
                .isEqualTo(Errors.POLICY_VIOLATION);
        s.granted(s.coordinator.init("second", TIMEOUT_MS, null));
        assertThat(s.now(s.coordinator.init("third", TIMEOUT_MS, null)).error()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(s.init().epoch()).isEqualTo((short) 1);
    }

    @Test
    void aTransactionHasALimitedNumberOfPartitions() {
        Producer producer = s.begin(IntStream.range(0, 100_000)
                .mapToObj(index -> new PartitionId(ORDERS, index))
                .toArray(PartitionId[]::new));

        assertThat(s.now(s.add(producer, new PartitionId(ORDERS, 100_000)))).isEqualTo(Errors.INVALID_TXN_STATE);
        assertThat(s.verify(producer, A)).isEqualTo(Errors.NONE);
    }

    @Test
    void aPatternThatWouldNeverCompileIsRefused() {
        s.granted(s.coordinator.init("zahlungsläufe", TIMEOUT_MS, null));
        Function<String, ListTransactionsResponseData> list = pattern -> s.now(
                s.coordinator.list(new ListTransactionsRequestData().setTransactionalIdPattern(pattern), s.clock));

        assertThat(list.apply(".*lä.*").transactionStates()).hasSize(1);
        assertThat(List.of("(?i)\u1c80", "((a{999}){999}){999}", "("))
                .allMatch(pattern -> list.apply(pattern).errorCode() == Errors.INVALID_REGULAR_EXPRESSION.code());
    }
}
