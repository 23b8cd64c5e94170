package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.ProducerSummary;
import dev.headrace.storage.TestLogs;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FencingTest {
    private static final long PRODUCER = 7;

    private final LoneNode node = new LoneNode();
    private PartitionLeader leader = node.create("orders", Map.of());

    @AfterEach
    void stop() {
        node.close();
    }

    private Placement produce(int epoch, int sequence, String value, Guard guard) {
        return leader.append(Batches.transactional(PRODUCER, epoch, sequence, value), Acks.ALL_SYNCED, false, guard);
    }

    private CompletableFuture<Void> mark(int epoch, boolean commit, int coordinatorEpoch, boolean bumped) {
        return leader.appendMarker(new Marker(PRODUCER, (short) epoch, commit, coordinatorEpoch, bumped), 1);
    }

    private static Errors errorOf(Runnable action) {
        return catchThrowableOfType(Refusal.class, action::run).error();
    }

    private List<String> committed() throws IOException {
        node.sync();
        return TestLogs.committedValues(leader.log());
    }

    private void restartAfterPowerLoss() {
        node.losePower();
        node.start();
        leader = node.leader("orders");
    }

    @Test
    void onlyTheFirstBatchOfATransactionNeedsTheCoordinator() {
        assertThat(leader.needsEnrolment(PRODUCER, (short) 0)).isTrue();
        assertThatThrownBy(() -> produce(0, 0, "a", null)).isInstanceOf(Unenrolled.class);

        produce(0, 0, "a", leader.guard());

        assertThat(leader.needsEnrolment(PRODUCER, (short) 0)).isFalse();
        assertThat(produce(0, 1, "b", null).baseOffset()).isEqualTo(1);
    }

    @Test
    void aMarkerVoidsAVerificationThatBeganBeforeItAlsoWhenItEndsNothingHere() {
        var unused = mark(0, false, 0, false);
        Guard before = leader.guard();
        unused = mark(0, false, 0, false);

        assertThatThrownBy(() -> produce(0, 0, "late", before)).isInstanceOf(Unenrolled.class);
    }

    @Test
    void aGuardDiesWithItsLeaderEpoch() {
        Guard before = leader.guard();
        restartAfterPowerLoss();

        assertThatThrownBy(() -> produce(0, 0, "late", before)).isInstanceOf(Unenrolled.class);
    }

    @Test
    void theMarkerOfTheEpochBeforeVoidsNoGuardAndFencesThatEpochAlsoAfterARestart() throws IOException {
        produce(0, 0, "first", leader.guard());
        Guard guard = leader.guard();
        var unused = mark(1, true, 0, true);
        assertThat(errorOf(() -> produce(0, 1, "late", leader.guard()))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        produce(1, 0, "second", guard);
        unused = mark(2, true, 0, true);
        node.sync();

        restartAfterPowerLoss();

        assertThat(errorOf(() -> produce(1, 1, "late", leader.guard()))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(committed()).containsExactly("first", "second");
    }

    @Test
    void aRepeatedMarkerSucceedsWithItsOriginalAndLeavesTheNextTransactionOpen() throws IOException {
        produce(0, 0, "first", leader.guard());
        var unused = mark(1, true, 0, true);
        produce(1, 0, "second", leader.guard());

        CompletableFuture<Void> repeated = mark(1, true, 1, true);

        assertThat(repeated).isNotDone();
        assertThat(committed()).containsExactly("first");
        assertThat(repeated).isCompleted();
        assertThat(leader.lastStableOffset()).isEqualTo(2);
    }

    @Test
    void markersOfEarlierProducerAndCoordinatorEpochsAreRefused() {
        var unused = mark(3, true, 5, false);
        produce(3, 0, "open", leader.guard());

        assertThat(errorOf(() -> mark(2, true, 5, false).join())).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(errorOf(() -> mark(3, true, 4, false).join())).isEqualTo(Errors.TRANSACTION_COORDINATOR_FENCED);
        assertThat(leader.endOffset()).isEqualTo(2);
    }

    @Test
    void nothingButItsOwnBatchesJoinsAnOpenTransaction() {
        produce(0, 0, "hung", leader.guard());

        assertThat(errorOf(() -> leader.append(Batches.idempotent(PRODUCER, 0, 1, "plain"))))
                .isEqualTo(Errors.INVALID_TXN_STATE);
        assertThat(errorOf(() -> produce(1, 0, "next", leader.guard()))).isEqualTo(Errors.TRANSACTION_ABORTABLE);
    }

    @Test
    void anAbortThatEndsAHungTransactionAlsoVoidsTheVerificationsOfItsOwn() {
        produce(0, 0, "hung", leader.guard());
        Guard before = leader.guard();
        var unused = mark(1, false, 0, false);

        assertThatThrownBy(() -> produce(1, 0, "late", before)).isInstanceOf(Unenrolled.class);
    }

    @Test
    void aPartitionTakesOnlySoManyOpenTransactions() {
        for (int id = 0; id < Fencing.MAX_OPEN_TRANSACTIONS; id++) {
            var batch = MemoryRecords.withTransactionalRecords(
                    Compression.NONE, 100 + id, (short) 0, 0, Batches.records("v"));
            leader.append(Unpooled.wrappedBuffer(batch.buffer()), Acks.ALL_SYNCED, false, leader.guard());
        }

        assertThat(errorOf(() -> produce(0, 0, "more", leader.guard()))).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
        var unused = leader.abortHung(100, (short) 0, -1, 1);
        assertThat(produce(0, 0, "more", leader.guard()).duplicate()).isFalse();
    }

    @Test
    void anOperatorsAbortFencesNeitherTheCoordinatorNorTheProducer() throws IOException {
        var unused = mark(0, true, 2, false);
        produce(0, 0, "hung", leader.guard());
        assertThat(errorOf(() -> leader.abortHung(PRODUCER, (short) 9, 2, 1).join()))
                .isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(errorOf(() -> leader.abortHung(99, (short) 0, 2, 1).join())).isEqualTo(Errors.INVALID_TXN_STATE);

        unused = leader.abortHung(PRODUCER, (short) 0, Integer.MAX_VALUE, 5);

        assertThat(leader.producers()).containsExactly(new ProducerSummary(PRODUCER, (short) 0, 0, 5, 2, -1));
        produce(0, 1, "next", leader.guard());
        unused = mark(0, true, 2, false);
        assertThat(committed()).containsExactly("next");
    }

    @Test
    void aMarkerIsTakenOnANearlyFullDiskAndWhileTheTopicRefusesWrites() throws IOException {
        produce(0, 0, "v", leader.guard());
        node.cluster.alterTopic("orders", Map.of("accept.writes", "false"));
        node.disk.leaveFree(4 << 20);
        node.writer.advanceMs(5_000);
        node.sync();
        assertThat(errorOf(() -> produce(0, 1, "w", null))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);

        var unused = mark(0, true, 0, false);

        assertThat(committed()).containsExactly("v");
    }

    @Test
    void aMarkerOnAPageCacheTopicIsConfirmedOnlyOnceItSurvivesAPowerCut() throws IOException {
        node.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        produce(0, 0, "v", leader.guard());
        node.sync();
        CompletableFuture<Void> written = mark(0, true, 0, false);

        node.write();
        assertThat(written).isNotDone();
        node.sync();
        assertThat(written).isCompleted();

        restartAfterPowerLoss();
        assertThat(committed()).containsExactly("v");
    }
}
