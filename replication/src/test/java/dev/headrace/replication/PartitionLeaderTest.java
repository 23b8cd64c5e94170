package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.LogSlice;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PartitionLeaderTest {
    private final LoneNode node = new LoneNode();
    private final List<Errors> outcomes = new ArrayList<>();
    private PartitionLeader leader = node.create("orders", Map.of());

    @AfterEach
    void stop() {
        node.close();
    }

    private Placement produce(ByteBuf batch) {
        Placement placement = leader.append(batch);
        leader.whenCommitted(
                placement.endOffset(), refusal -> outcomes.add(refusal == null ? Errors.NONE : refusal.error()));
        return placement;
    }

    private Errors errorOf(ByteBuf batch) {
        return catchThrowableOfType(Refusal.class, () -> leader.append(batch)).error();
    }

    private long readableUpTo() throws IOException {
        try (LogSlice slice = leader.read(0, Integer.MAX_VALUE, true)) {
            return slice.endOffset();
        }
    }

    private void restartAfterPowerLoss() {
        node.losePower();
        node.start();
        leader = node.leader("orders");
    }

    @Test
    void aBatchIsNeitherAcknowledgedNorShownBeforeItIsSynced() throws IOException {
        produce(Batches.of("a", "b"));

        node.write();
        assertThat(outcomes).isEmpty();
        assertThat(readableUpTo()).isZero();

        node.sync();
        assertThat(outcomes).containsExactly(Errors.NONE);
        restartAfterPowerLoss();
        assertThat(readableUpTo()).isEqualTo(2);
    }

    @Test
    void aNewLeaderShowsNothingThatItHasYetToWriteThoughItIsAcknowledged() {
        produce(Batches.of("a", "b"));
        leader.log().markCommitted(2);
        var state = node.cluster.image().partition(leader.id());

        var successor = new PartitionLeader(leader.id(), state, leader.log(), node.store, leader.policy());
        assertThat(successor.highWatermark()).isZero();
        assertThat(successor.knowsEnd()).isFalse();

        node.sync();
        successor.refresh();
        assertThat(successor.highWatermark()).isEqualTo(2);
    }

    @Test
    void withPageCacheDurabilityWrittenIsEnough() throws IOException {
        node.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        produce(Batches.of("a"));
        assertThat(outcomes).isEmpty();

        node.write();

        assertThat(outcomes).containsExactly(Errors.NONE);
        assertThat(readableUpTo()).isEqualTo(1);
    }

    @Test
    void theFirstAckAfterASwitchToFsyncCoversWhatCameBefore() throws IOException {
        node.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        produce(Batches.of("a"));
        node.write();
        node.cluster.alterTopic("orders", Map.of("durability", "fsync"));
        produce(Batches.of("b"));
        node.write();
        assertThat(outcomes).hasSize(1);
        assertThat(leader.highWatermark()).as("never goes back").isEqualTo(1);

        node.sync();
        assertThat(outcomes).hasSize(2);

        restartAfterPowerLoss();
        assertThat(readableUpTo()).isEqualTo(2);
    }

    @Test
    void aNodeThatRemembersEnoughProducersTakesNoMoreAndForgetsNone() {
        for (int id = 1; id <= 6; id++) {
            produce(Batches.idempotent(id, 0, 0, "a"));
        }
        node.sync();
        node.options = node.options.withMaxProducers(4);
        restartAfterPowerLoss();

        assertThat(errorOf(Batches.idempotent(7, 0, 0, "a"))).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
        assertThat(produce(Batches.idempotent(1, 0, 0, "a")).baseOffset())
                .as("a retry")
                .isZero();
        assertThat(produce(Batches.idempotent(6, 0, 1, "b")).baseOffset()).isEqualTo(6);
        assertThat(produce(Batches.of("c")).baseOffset()).isEqualTo(7);

        leader = node.create("quiet", Map.of());
        assertThat(produce(Batches.idempotent(7, 0, 0, "a")).baseOffset())
                .as("within its share")
                .isZero();
        assertThat(errorOf(Batches.idempotent(8, 0, 0, "a"))).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
    }

    @Test
    void aRetryIsAcknowledgedOnlyWhenItsOriginalIs() {
        Placement original = produce(Batches.idempotent(7, 0, 0, "a", "b"));
        node.write();

        Placement retry = produce(Batches.idempotent(7, 0, 0, "a", "b"));

        assertThat(retry.baseOffset()).isEqualTo(original.baseOffset());
        assertThat(outcomes).isEmpty();
        node.sync();
        assertThat(outcomes).containsExactly(Errors.NONE, Errors.NONE);
        assertThat(leader.endOffset()).isEqualTo(2);
    }

    @Test
    void aRetryIsStoredOnceAcrossALossOfPower() {
        for (int sequence = 0; sequence < 5; sequence++) {
            produce(Batches.idempotent(7, 0, sequence, "v"));
        }
        node.sync();

        restartAfterPowerLoss();

        assertThat(produce(Batches.idempotent(7, 0, 0, "v")).duplicate()).isTrue();
        assertThat(produce(Batches.idempotent(7, 0, 5, "v")).baseOffset()).isEqualTo(5);
    }

    @Test
    void aRetryKeepsItsOffsetHoweverManyBatchesAndRestartsFollow() {
        for (int sequence = 0; sequence < 36; sequence++) {
            produce(Batches.idempotent(7, 0, sequence, "v"));
            if (sequence % 12 == 11) {
                node.sync();
                restartAfterPowerLoss();
            }
        }

        assertThat(produce(Batches.idempotent(7, 0, 7, "v")).baseOffset()).isEqualTo(7);
        assertThat(produce(Batches.idempotent(7, 0, 6, "v")).isExact()).isFalse();
        assertThat(leader.endOffset()).isEqualTo(36);
    }

    @Test
    void aRetryWhoseOffsetIsForgottenStillWaitsForItsOriginal() {
        for (int sequence = 0; sequence < 11; sequence++) {
            produce(Batches.idempotent(7, 0, sequence, "v"));
        }
        node.write();

        assertThat(produce(Batches.idempotent(7, 0, 0, "v")).isExact()).isFalse();

        assertThat(outcomes).isEmpty();
        node.sync();
        assertThat(outcomes).hasSize(12).containsOnly(Errors.NONE);
    }

    @Test
    void anUnknownProducerStartsAnywhereAndThenKeepsItsOrder() {
        produce(Batches.idempotent(7, 3, Integer.MAX_VALUE, "last before the wrap"));

        assertThat(errorOf(Batches.idempotent(7, 3, 1, "gap"))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(errorOf(Batches.idempotent(7, 2, 0, "zombie"))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(errorOf(Batches.idempotent(7, 4, 1, "new epoch"))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(produce(Batches.idempotent(7, 3, 0, "wrapped")).baseOffset()).isEqualTo(1);
        assertThat(produce(Batches.idempotent(7, 4, 0, "new epoch")).baseOffset())
                .isEqualTo(2);
    }

    @Test
    void whatWaitsEndsWithItsLeaderEpoch() {
        produce(Batches.of("a"));

        node.cluster.restart(1);
        node.sync();

        assertThat(outcomes).containsExactly(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(errorOf(Batches.of("b"))).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void anEpochEndsWhereTheNextBegins() {
        produce(Batches.of("a", "b"));
        node.sync();
        restartAfterPowerLoss();
        restartAfterPowerLoss();
        produce(Batches.of("c"));

        assertThat(leader.epoch()).isEqualTo(2);
        assertThat(leader.endOfEpoch(0)).isEqualTo(new EpochEnd(0, 2));
        assertThat(leader.endOfEpoch(1)).as("wrote nothing").isEqualTo(new EpochEnd(0, 2));
        assertThat(leader.endOfEpoch(2)).isEqualTo(new EpochEnd(2, 3));
        assertThat(leader.endOfEpoch(3)).isEqualTo(EpochEnd.UNKNOWN);
    }

    @Test
    void aFailedSyncAcknowledgesNothingAndStopsTheNodeWriting() {
        node.disk.failNextSync(path -> true);
        produce(Batches.of("a"));

        node.sync();

        assertThat(outcomes).containsExactly(Errors.KAFKA_STORAGE_ERROR);
        assertThat(errorOf(Batches.of("b"))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
        assertThat(node.storageFailures).hasSize(1);
    }

    @Test
    void aNearlyFullDiskRefusesRecordsButNotCommitsOrReadsAndResumes() throws IOException {
        produce(Batches.of("a"));
        node.disk.leaveFree(4 << 20);
        node.writer.advanceMs(5_000);
        node.sync();

        assertThatThrownBy(() -> leader.append(Batches.of("b"))).hasMessageContaining("nearly full");
        assertThat(node.leader("__consumer_offsets")
                        .append(Batches.of("commit"))
                        .baseOffset())
                .isZero();
        assertThat(readableUpTo()).isEqualTo(1);

        node.disk.leaveFree(4L << 30);
        node.writer.advanceMs(5_000);
        node.sync();
        assertThat(produce(Batches.of("b")).baseOffset()).isEqualTo(1);
    }

    @Test
    void deletingRecordsStaysBelowTheHighWatermarkAndRepliesOnceDurable() {
        produce(Batches.of("a", "b"));
        node.sync();
        produce(Batches.of("c"));
        assertThatThrownBy(() -> leader.deleteBefore(3)).isInstanceOf(Refusal.class);

        var deleted = leader.deleteBefore(1);
        node.write();
        assertThat(deleted).isNotDone();
        node.sync();
        assertThat(deleted).isCompletedWithValue(1L);

        restartAfterPowerLoss();
        assertThat(leader.startOffset()).isEqualTo(1);
    }

    @Test
    void aDeletionThatACrashInterruptedIsFinishedAtTheNextStart() {
        PartitionId old = leader.id();
        produce(Batches.of("a"));
        node.sync();
        node.losePower();
        node.cluster.deleteTopic("orders");
        node.cluster.createTopic("orders", 1);

        node.start();

        assertThat(node.store.logIds()).doesNotContain(old);
        assertThat(node.leader("orders").endOffset()).isZero();
    }

    @Test
    void recordsThatTheMetadataDoesNotKnowAreKept() {
        var stranger = new PartitionId(node.cluster.freshId(), 0);
        node.store.open(stranger, leader.policy().log()).append(Batches.of("a"));
        node.sync();

        restartAfterPowerLoss();

        assertThat(node.store.logIds()).contains(stranger);
    }
}
