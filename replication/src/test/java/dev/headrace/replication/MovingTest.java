package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.ReadRange;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MovingTest {
    private static final String HALF_A_CHUNK = "x".repeat(SegmentRead.CHUNK_BYTES / 2 - 100);

    private final Trio trio = new Trio(Map.of());
    private final Trio.Node a = trio.replica(0);
    private final Trio.Node b = trio.replica(1);
    private final Trio.Node c = trio.replica(2);
    private final List<Errors> outcomes = new ArrayList<>();

    @AfterEach
    void stop() {
        trio.close();
    }

    private void moveTo(Trio.Node... nodes) {
        trio.askToMoveTo(nodes);
        trio.run();
    }

    private void append(ByteBuf batch, Acks acks) {
        PartitionLeader leader = a.leader();
        leader.whenAcknowledged(
                acks,
                leader.append(batch, acks, false).endOffset(),
                refusal -> outcomes.add(refusal == null ? Errors.NONE : refusal.error()));
    }

    private void produce(String value) {
        append(Batches.of(value), Acks.ALL_IN_SYNC);
        trio.run();
    }

    private void produceKeyed(String key, String value) {
        append(
                Batches.buffer(MemoryRecords.withRecords(
                        Compression.NONE, Batches.record(FakeScheduler.START_WALL_CLOCK_MS, key, value))),
                Acks.ALL_IN_SYNC);
        trio.advanceMs(300);
    }

    private void throttleTo(long bytesPerSecond) {
        trio.cluster.alterCluster(Map.of("replica.catch.up.bytes.per.second", "" + bytesPerSecond));
    }

    private void holdChunksAlone(int chunks) {
        moveTo(a);
        for (int i = 0; i < 2 * chunks; i++) {
            produce(HALF_A_CHUNK);
        }
    }

    @Test
    void aLeaderGoesFromThreeReplicasToOneAndBackWithoutFailingARequest() throws IOException {
        PartitionLeader leader = a.leader();
        c.stalled = true;
        produce("waits for c");
        moveTo(a);
        assertThat(outcomes).containsExactly(Errors.NONE);
        c.stalled = false;
        produce("alone");

        trio.askToMoveTo(a, b);
        produce("two");
        trio.askToMoveTo(a, b, c);
        produce("three");

        assertThat(a.leader()).isSameAs(leader);
        assertThat(outcomes).hasSize(4).containsOnly(Errors.NONE);
        assertThat(trio.state().inSync()).containsExactly(a.id, b.id, c.id);
        assertThat(c.values()).containsExactly("waits for c", "alone", "two", "three");
        c.stalled = true;
        produce("waits for c again");
        assertThat(outcomes).hasSize(4);
    }

    @Test
    void aSearchThatOutlastsItsReplicaDoesNotSayThatNothingIsThere() throws IOException {
        produce("x");
        PartitionLeader leader = a.leader();
        assertThat(leader.firstAtOrAfter(0)).isPresent();

        moveTo(b, c);
        assertThat(a.hasFiles()).isFalse();

        List<Callable<?>> searches = List.of(
                () -> leader.firstAtOrAfter(0),
                leader::latestByTimestamp,
                () -> leader.read(0, 1024, true),
                () -> ReadableReplica.of(leader).read(new ReadRange(0, 1, 1024, true)));
        assertThat(searches)
                .allSatisfy(search -> assertThatThrownBy(search::call)
                        .isInstanceOfSatisfying(
                                Refusal.class,
                                refusal -> assertThat(refusal.error()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER)));
    }

    @Test
    void aLeaderThatIsMovedAwayFirstPassesOnAllThatItHasAppended() throws IOException {
        c.stalled = true;
        append(Batches.of("acks=all"), Acks.ALL_IN_SYNC);
        moveTo(b, c);

        assertThat(trio.state().leader()).isEqualTo(a.id);
        assertThat(catchThrowableOfType(Refusal.class, () -> produce("late")).error())
                .isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);

        c.stalled = false;
        trio.run();
        assertThat(trio.state().leader()).isEqualTo(b.id);
        assertThat(outcomes).containsExactly(Errors.NONE);
        assertThat(b.values()).containsExactly("acks=all");
        assertThat(a.hasFiles()).isFalse();
    }

    @Test
    void aRecordThatOnlyTheOutgoingLeaderHasAcknowledgedIsNotLost() throws IOException {
        moveTo(a, b);
        trio.wires.cut(a.id, b.id);
        append(Batches.of("acks=1"), Acks.LEADER);
        moveTo(b);
        assertThat(outcomes).containsExactly(Errors.NONE);

        trio.wires.mend(a.id, b.id);
        trio.advanceMs(500);

        assertThat(trio.state().replicas()).containsExactly(b.id);
        assertThat(b.values()).containsExactly("acks=1");
    }

    @Test
    void anOutgoingLeaderServesOnIfTheControllerDoesNotAnswer() {
        trio.askToMoveTo(b, c);
        trio.cluster.holdCommits();
        trio.advanceMs(2_500);

        produce("x");

        assertThat(outcomes).containsExactly(Errors.NONE);
        trio.cluster.releaseCommits();
    }

    @Test
    void aCopyIsThrottledAndANewRateIsInForceAtOnce() {
        holdChunksAlone(8);
        throttleTo(1024);

        moveTo(a, b);
        trio.advanceMs(5_000);
        assertThat(b.log().endOffset()).isBetween(1L, 2L);

        throttleTo(100 << 20);
        trio.advanceMs(200);
        assertThat(trio.state().inSync()).contains(b.id);
    }

    @Test
    void aCopyCatchesUpWithAPartitionThatGrowsFasterThanTheThrottle() {
        holdChunksAlone(3);
        throttleTo(SegmentRead.CHUNK_BYTES);

        moveTo(a, b);
        for (int tick = 0; tick < 40 && trio.state().assignment().isMoving(); tick++) {
            produce(HALF_A_CHUNK);
            trio.advanceMs(Ticker.TICK_MS);
        }

        assertThat(trio.state().inSync()).contains(b.id);
    }

    @Test
    void aCopyResumesWhereItStopped() {
        holdChunksAlone(6);
        throttleTo(SegmentRead.CHUNK_BYTES);
        moveTo(a, b);
        trio.advanceMs(2_000);
        long copied = b.log().endOffset();
        assertThat(copied).isBetween(4L, 8L);
        throttleTo(1024);

        b.stop();
        b.restart();
        trio.advanceMs(500);

        assertThat(b.log().endOffset()).isEqualTo(copied);
    }

    @Test
    void aCancelledCopyIsDeleted() {
        holdChunksAlone(3);
        throttleTo(1024);
        moveTo(a, b);
        assertThat(b.hasFiles()).isTrue();

        moveTo(a);

        assertThat(b.hasFiles()).isFalse();
    }

    @Test
    void whatWasDroppedWhileTheNodeWasDownIsDeletedOnceThePartitionWorksWithoutIt() {
        produce("x");
        c.stop();
        c.markDead();
        moveTo(a, b);
        b.markDead();
        a.markDead();

        c.restart();
        assertThat(c.hasFiles()).isTrue();

        a.markReturned();
        trio.run();
        assertThat(c.hasFiles()).isFalse();
    }

    @Test
    void aNodeThatHasNotSeenItselfDroppedAndAddedAgainDoesNotJoinWithTheLogThatItWillDelete() throws IOException {
        produce("x");
        c.fallBehind();

        moveTo(a, b);
        moveTo(a, b, c);
        trio.advanceMs(500);
        assertThat(trio.state().inSync()).doesNotContain(c.id);

        c.seeEachChange();
        trio.advanceMs(500);
        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.values()).containsExactly("x");
    }

    @Test
    void aLeaderThatSkipsTheDropOfAFollowerDoesNotTrustWhatItOnceAcknowledged() throws IOException {
        produce("x");
        a.fallBehind();
        moveTo(a, b);
        moveTo(a, b, c);

        a.skipToTheLatest();
        trio.advanceMs(500);

        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.values()).containsExactly("x");
    }

    @Test
    void aStaleCopyDoesNotBringBackAValueWhoseTombstoneItMissed() throws IOException {
        trio.cluster.alterTopic(
                "orders",
                Map.of(
                        "cleanup.policy", "compact",
                        "segment.ms", "1",
                        "delete.retention.ms", "0",
                        "min.cleanable.dirty.ratio", "0"));
        produceKeyed("k", "deleted");
        c.stop();
        c.markDead();
        moveTo(a);
        produceKeyed("k", null);
        for (int i = 0; i < 4; i++) {
            produceKeyed("other", "kept");
        }
        assertThat(a.values()).containsOnly("kept");

        moveTo(a, c);
        c.restart();
        trio.advanceMs(500);

        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.values()).containsOnly("kept");
    }

    @Test
    void aNodeThatCannotApplyAChangeSaysSoAndStopsLeading() {
        c.stalled = true;
        produce("waiting");
        a.cannotOpenLogs = true;

        trio.cluster.createTopic("more", 1);

        assertThat(a.failures).singleElement().asString().contains("could not be applied", "no more logs");
        assertThat(a.leader()).isNull();
        assertThat(outcomes).containsExactly(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(a.replicas.image().topic("more")).isNotNull();
    }
}
