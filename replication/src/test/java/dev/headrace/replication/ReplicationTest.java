package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Refusal;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReplicationTest {
    private static final long PAST_THE_LAG_MS = Trio.LAG_MS + 500;

    private final Trio trio = new Trio(Map.of());
    private final Trio.Node a = trio.replica(0);
    private final Trio.Node b = trio.replica(1);
    private final Trio.Node c = trio.replica(2);
    private final List<Errors> outcomes = new ArrayList<>();

    @AfterEach
    void stop() {
        trio.close();
    }

    private Placement produce(Trio.Node node, ByteBuf batch) {
        PartitionLeader leader = node.leader();
        Placement placement = leader.append(batch);
        leader.whenCommitted(
                placement.endOffset(), refusal -> outcomes.add(refusal == null ? Errors.NONE : refusal.error()));
        trio.run();
        return placement;
    }

    private void produce(Trio.Node node, String value) {
        produce(node, Batches.of(value));
    }

    private void produceKeyed(String key, String value) {
        produce(
                a,
                Batches.buffer(MemoryRecords.withRecords(
                        Compression.NONE, Batches.record(FakeScheduler.START_WALL_CLOCK_MS, key, value))));
    }

    private void dies(Trio.Node node) {
        node.markDead();
        trio.run();
    }

    private void returns(Trio.Node node) {
        node.markReturned();
        trio.advanceMs(500);
    }

    @Test
    void anAckWaitsForTheSyncOfEveryInSyncReplica() throws IOException {
        c.stalled = true;
        produce(a, "x");
        assertThat(c.values()).as("written").containsExactly("x");
        assertThat(outcomes).isEmpty();

        c.stalled = false;
        trio.run();

        assertThat(outcomes).containsExactly(Errors.NONE);
    }

    @Test
    void theLeaderPushesWhileItsOwnSyncIsUnderWay() {
        a.stalled = true;

        produce(a, "x");

        assertThat(b.log().syncedOffset()).isEqualTo(1);
        assertThat(outcomes).isEmpty();
    }

    @Test
    void aLeaderWhoseLogHasJustStoppedPushesNothing() throws IOException {
        a.stalled = true;
        produce(a, Batches.idempotent(7, 0, 0, "x"));
        a.disk.failNextSync(path -> true);
        while (a.store.failure() == null) {
            assertThat(a.syncer.runOne()).isTrue();
        }
        PartitionLeader leader = a.leader();
        assertThat(leader.hasEnded()).as("has heard of the failure").isFalse();

        // The log no longer learns of these, so it could not tell the second for a retry.
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> leader.append(Batches.idempotent(7, 0, 1, "y")))
                    .isInstanceOfSatisfying(
                            Refusal.class,
                            refusal -> assertThat(refusal.error()).isEqualTo(Errors.KAFKA_STORAGE_ERROR));
        }
        trio.run();

        assertThat(b.values()).containsExactly("x");
    }

    @Test
    void aNodeThatHasLeftTheClusterByTheTimeItServesReportsNoFailure() {
        c.stop();
        dies(c);
        var unused = trio.cluster.submit(new ForgetNodes(
                List.of(NodeEpoch.of(c.image().node(c.id))), FakeScheduler.START_WALL_CLOCK_MS, true, false));
        trio.run();
        assertThat(c.image().node(c.id)).isNull();

        c.start();
        trio.run();

        assertThat(c.failures).isEmpty();
    }

    @Test
    void aLeavingMemberIsWaitedForUntilItsRemovalIsCommitted() {
        trio.wires.cut(a.id, c.id);
        trio.cluster.holdCommits();
        produce(a, "x");

        trio.advanceMs(3 * Trio.LAG_MS);
        assertThat(outcomes).isEmpty();

        trio.cluster.releaseCommits();
        trio.run();
        assertThat(trio.state().inSync()).containsExactlyInAnyOrder(a.id, b.id);
        assertThat(outcomes).containsExactly(Errors.NONE);
    }

    @Test
    void aProposedMemberIsWaitedForWhileTheOutcomeIsUnknown() {
        dies(c);
        produce(a, "x");
        c.markReturned();
        trio.cluster.holdCommits();
        trio.advanceMs(500);
        trio.wires.cut(a.id, c.id);

        produce(a, "y");
        trio.advanceMs(3 * Trio.LAG_MS);

        assertThat(outcomes).as("only x").hasSize(1);
        trio.cluster.releaseCommits();
        trio.advanceMs(PAST_THE_LAG_MS);
        assertThat(outcomes).hasSize(2);
    }

    @Test
    void aReplicaJoinsOnlyOnceItHasSyncedEverything() throws IOException {
        dies(c);
        produce(a, "x");
        c.stalled = true;

        returns(c);
        assertThat(trio.state().inSync()).doesNotContain(c.id);

        c.stalled = false;
        trio.run();
        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.values()).containsExactly("x");
    }

    @Test
    void belowTheMinimumNothingIsAcknowledgedOrShown() {
        dies(b);
        dies(c);

        assertThat(catchThrowableOfType(Refusal.class, () -> produce(a, "x")).error())
                .isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        Placement lax = a.leader().append(Batches.of("y"), Acks.LEADER, false);
        a.leader().whenAcknowledged(Acks.LEADER, lax.endOffset(), refusal -> outcomes.add(Errors.NONE));
        trio.run();
        assertThat(outcomes).hasSize(1);
        assertThat(a.leader().highWatermark()).isZero();

        returns(b);
        assertThat(a.leader().highWatermark()).isEqualTo(1);
    }

    @Test
    void aFormerLeaderDropsWhatOnlyItHad() throws IOException {
        produce(a, "shared");
        trio.wires.cut(a.id, b.id);
        trio.wires.cut(a.id, c.id);
        produce(a, "never acknowledged");
        dies(a);
        produce(b, "instead");

        trio.wires.mend(a.id, b.id);
        trio.wires.mend(a.id, c.id);
        returns(a);

        assertThat(outcomes).containsExactly(Errors.NONE, Errors.NOT_LEADER_OR_FOLLOWER, Errors.NONE);
        for (Trio.Node node : List.of(a, b, c)) {
            assertThat(node.values()).containsExactly("shared", "instead");
        }
    }

    @Test
    void aFollowerKeepsWhatItDidNotKnowToBeAcknowledged() throws IOException {
        produce(a, "x");
        assertThat(c.log().committedOffset()).isZero();
        trio.wires.cut(b.id, c.id);

        dies(a);
        dies(b);

        assertThat(trio.state().leader()).isEqualTo(c.id);
        assertThat(c.values()).containsExactly("x");
    }

    @Test
    void aDeposedLeaderThatHasNotHeardAcknowledgesNothing() throws IOException {
        a.loseTouch();
        dies(a);

        produce(a, "zombie");
        trio.advanceMs(3 * Trio.LAG_MS);

        assertThat(outcomes).isEmpty();
        assertThat(b.values()).isEmpty();
    }

    @Test
    void aFormerLeaderFollowsAStreamThatBeginsWhileItResigns() {
        c.stalled = true;
        // The callback stands for the replication loop running at the same time as the thread that applies metadata.
        a.leader().whenCommitted(a.leader().append(Batches.of("x")).endOffset(), refusal -> trio.run());
        trio.run();
        a.loseTouch();
        a.markDead();
        a.markReturned();

        a.replicas.changed(a.replicas.image(), trio.cluster.image());
        c.stalled = false;
        trio.advanceMs(Trio.LAG_MS / 2);

        assertThat(trio.state().inSync()).contains(a.id);
    }

    @Test
    void aRequestThatDiesWithItsLeadershipCanBeToldTheNextLeader() {
        List<Integer> told = new ArrayList<>();
        a.leader()
                .whenCommitted(
                        1,
                        refusal -> told.add(
                                a.replicas.image().partition(trio.partition).leader()));

        dies(a);

        assertThat(told).containsExactly(b.id);
    }

    @Test
    void aNewLeaderDoesNotSayWhereTheLogEndsUntilItKnows() {
        produce(a, Batches.idempotent(7, 0, 0, "x"));
        trio.wires.cut(b.id, c.id);
        dies(a);
        assertThat(b.leader().knowsEnd()).isFalse();
        assertThat(produce(b, Batches.idempotent(7, 0, 0, "x")).duplicate()).isTrue();
        assertThat(outcomes).hasSize(1);

        trio.wires.mend(b.id, c.id);
        trio.run();

        assertThat(b.leader().knowsEnd()).isTrue();
        assertThat(outcomes).containsExactly(Errors.NONE, Errors.NONE);
    }

    private Placement produceSequence(Trio.Node node, int sequence) {
        return produce(node, Batches.idempotent(7, 0, sequence, "v"));
    }

    private void produceSequences(Trio.Node node, int from, int to) {
        for (int sequence = from; sequence < to; sequence++) {
            produceSequence(node, sequence);
        }
    }

    @Test
    void aBatchThatHungAtTheOldLeaderKeepsItsOffsetHoweverManyBatchesAndLeadersFollow() {
        produce(a, "from another producer");
        trio.wires.cut(b.id, a.id);
        produceSequence(a, 0);
        dies(a);
        produceSequences(b, 1, 21);
        assertThat(produceSequence(b, 0).baseOffset()).isEqualTo(1);

        trio.wires.mend(b.id, a.id);
        returns(a);
        dies(b);
        produceSequences(a, 21, 41);
        Placement retry = produceSequence(a, 0);

        assertThat(retry.duplicate()).isTrue();
        assertThat(retry.baseOffset()).isEqualTo(1);
        assertThat(a.leader().endOffset()).isEqualTo(42);
    }

    @Test
    void aReplicaThatNeverSawTheBatchesRecognisesTheirRetries() throws IOException {
        dies(c);
        produceSequences(a, 0, 20);
        var deleted = a.leader().deleteBefore(20);
        trio.run();
        assertThat(deleted).isCompletedWithValue(20L);

        returns(c);
        dies(a);
        dies(b);

        assertThat(produceSequence(c, 0).duplicate()).isTrue();
        assertThat(c.values()).isEmpty();
    }

    @Test
    void catchingUpBringsTheStartAndTheProducersOfDeletedRecords() throws IOException {
        dies(c);
        produce(a, Batches.idempotent(7, 0, 0, "deleted"));
        var deleted = a.leader().deleteBefore(1);
        trio.run();
        assertThat(deleted).isCompletedWithValue(1L);

        returns(c);
        dies(a);
        dies(b);

        assertThat(c.values()).isEmpty();
        assertThat(produce(c, Batches.idempotent(7, 0, 0, "deleted")).duplicate())
                .isTrue();
        assertThat(c.leader().endOfEpoch(0)).isEqualTo(new EpochEnd(0, 1));
    }

    @Test
    void deletingRecordsWaitsForTheInSyncSet() {
        produce(a, "x");
        c.stalled = true;

        var deleted = a.leader().deleteBefore(1);
        trio.run();
        assertThat(deleted).isNotDone();

        c.stalled = false;
        trio.run();
        assertThat(deleted).isCompletedWithValue(1L);
    }

    @Test
    void aTombstoneStaysUntilEveryReplicaHasCompactedPastIt() throws IOException {
        trio.cluster.alterTopic(
                "orders",
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.ms",
                        "100",
                        "delete.retention.ms",
                        "0",
                        "min.cleanable.dirty.ratio",
                        "0"));
        produceKeyed("k", "old");
        dies(c);
        produceKeyed("k", null);
        trio.advanceMs(2_000);
        produceKeyed("other", "v");
        trio.advanceMs(5_000);
        assertThat(a.values()).containsExactly(null, "v");

        returns(c);
        trio.advanceMs(5_000);

        assertThat(a.values()).containsExactly("v");
        assertThat(c.values()).containsExactly("v");
    }

    @Test
    void afterAnUncleanElectionACompactedCopyGetsBackWhatLostRecordsHadReplaced() throws IOException {
        trio.cluster.alterTopic(
                "orders", Map.of("cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0"));
        produceKeyed("k", "old");
        produceKeyed("other", "kept");
        dies(c);
        trio.advanceMs(500);
        produceKeyed("k", "lost");
        trio.advanceMs(2_000);
        assertThat(a.values()).containsExactly("kept", "lost");
        dies(a);
        dies(b);
        returns(c);

        var election = new ElectLeaders.Election(
                trio.partition,
                trio.state().partitionEpoch(),
                ElectLeaders.Basis.UNCLEAN,
                c.id,
                List.of(NodeEpoch.of(trio.cluster.image().node(c.id))));
        trio.cluster.submit(new ElectLeaders(List.of(election))).join().forEach(Outcome::require);
        returns(a);

        assertThat(c.values()).containsExactly("old", "kept");
        assertThat(a.values()).containsExactly("old", "kept");
    }

    @Test
    void aLeaderWhoseSyncStallsHandsOver() {
        a.stalled = true;
        produce(a, "x");

        trio.advanceMs(PAST_THE_LAG_MS);

        assertThat(trio.state().leader()).isEqualTo(b.id);
        assertThat(b.leader().highWatermark()).isEqualTo(1);
    }

    @Test
    void aLeaderThatAloneIsCutOffHandsOver() {
        trio.wires.cut(a.id, b.id);
        trio.wires.cut(a.id, c.id);
        produce(a, "x");

        trio.advanceMs(2 * PAST_THE_LAG_MS);

        assertThat(trio.state().leader()).isNotEqualTo(a.id);
        assertThat(trio.state().inSync()).contains(b.id, c.id);
    }

    @Test
    void aDamagedLeaderStepsDownAndIsRefilled() throws IOException {
        produce(a, "x".repeat(1000));
        Path segments = LoneNode.DIRECTORY.resolve("segments");
        for (String file : a.disk.list(segments)) {
            if (a.disk.size(segments.resolve(file)) > 1000) {
                a.disk.flipBit(segments.resolve(file), 500, 1);
            }
        }
        assertThat(catchThrowableOfType(IOException.class, a::values)).isNotNull();

        trio.advanceMs(3_000);

        assertThat(trio.state().leader()).isEqualTo(b.id);
        assertThat(trio.state().inSync()).hasSize(3);
        assertThat(a.values()).containsExactly("x".repeat(1000));
    }
}
