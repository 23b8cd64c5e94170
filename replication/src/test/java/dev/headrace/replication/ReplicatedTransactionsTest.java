package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.TestLogs;
import dev.headrace.storage.TestLogs.Read;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReplicatedTransactionsTest {
    private final Trio trio = new Trio(Map.of());
    private final Trio.Node a = trio.replica(0);
    private final Trio.Node b = trio.replica(1);
    private final Trio.Node c = trio.replica(2);

    @AfterEach
    void stop() {
        trio.close();
    }

    private void produce(Trio.Node node, long producerId, int sequence, String value) {
        PartitionLeader leader = node.leader();
        leader.append(Batches.transactional(producerId, 0, sequence, value), Acks.ALL_SYNCED, false, leader.guard());
        trio.run();
    }

    private void produceKeyed(long producerId, int sequence, String key, String value) {
        var batch = MemoryRecords.withTransactionalRecords(
                Compression.NONE,
                producerId,
                (short) 0,
                sequence,
                Batches.record(FakeScheduler.START_WALL_CLOCK_MS, key, value));
        a.leader()
                .append(
                        Batches.buffer(batch),
                        Acks.ALL_SYNCED,
                        false,
                        a.leader().guard());
        trio.run();
    }

    private void moveTo(Trio.Node... nodes) {
        trio.askToMoveTo(nodes);
        trio.run();
    }

    private CompletableFuture<Void> end(Trio.Node node, long producerId, boolean commit) {
        var written = node.leader().appendMarker(new Marker(producerId, (short) 0, commit, 0, false), 1);
        trio.run();
        return written;
    }

    @Test
    void aMarkerCountsOnceEveryInSyncReplicaHasIt() {
        produce(a, 7, 0, "v");
        c.stalled = true;

        CompletableFuture<Void> written = end(a, 7, true);
        assertThat(written).isNotDone();
        assertThat(a.leader().lastStableOffset()).isZero();

        c.stalled = false;
        trio.run();
        assertThat(written).isCompleted();
        assertThat(a.leader().lastStableOffset()).isEqualTo(2);
    }

    @Test
    void onAPageCacheTopicAMarkerWaitsForTheFollowersSyncs() {
        trio.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        produce(a, 7, 0, "v");
        c.stalled = true;

        CompletableFuture<Void> written = end(a, 7, true);
        assertThat(written).isNotDone();

        c.stalled = false;
        trio.run();
        assertThat(written).isCompleted();
    }

    @Test
    void onAPageCacheTopicAFollowerThatWritesAMarkerAndNeverSyncsItLeavesTheSet() {
        trio.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        produce(a, 7, 0, "v");
        c.stalled = true;
        CompletableFuture<Void> written = end(a, 7, true);

        trio.advanceMs(2 * Trio.LAG_MS);

        assertThat(trio.state().inSync()).containsExactlyInAnyOrder(a.id, b.id);
        assertThat(written).isCompleted();
    }

    @Test
    void onAPageCacheTopicAFollowerJoinsOnlyOnceItHasSyncedTheMarkersThatWereConfirmedWithoutIt() {
        trio.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        moveTo(a, b);
        produce(a, 7, 0, "v");
        c.stalled = true;
        moveTo(a, b, c);

        // A transaction ends between any two steps of its disk, so there is always one that it has yet to sync.
        long confirmedOffset = 0;
        for (int step = 1; step < 100 && !trio.state().inSync().contains(c.id); step++) {
            if (end(a, 7, true).isDone()) {
                confirmedOffset = a.leader().endOffset();
            }
            c.syncer.runOne();
            trio.run();
        }

        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.log().syncedOffset()).isGreaterThanOrEqualTo(confirmedOffset);
    }

    @Test
    void aNewLeaderHasTheOpenTransactionAndTheOldOneLosesItsUnreplicatedAbort() throws IOException {
        produce(a, 7, 0, "v");
        trio.wires.cut(a.id, b.id);
        trio.wires.cut(a.id, c.id);
        CompletableFuture<Void> lost = end(a, 7, false);
        a.markDead();
        trio.advanceMs(500);
        assertThat(lost).isCompletedExceptionally();
        assertThat(b.leader().highWatermark()).isEqualTo(1);
        assertThat(b.leader().lastStableOffset()).isZero();

        assertThat(end(b, 7, true)).isCompleted();
        trio.wires.mend(a.id, b.id);
        trio.wires.mend(a.id, c.id);
        a.markReturned();
        trio.advanceMs(2_000);

        assertThat(TestLogs.committedValues(a.log())).containsExactly("v");
    }

    @Test
    void aReplicaRefilledFromALaterStartKnowsWhatIsOpenAndAborted() throws IOException {
        produce(a, 6, 0, "its marker is deleted");
        c.stop();
        c.markDead();
        trio.run();
        assertThat(end(a, 6, true)).isCompleted();
        produce(a, 7, 0, "deleted");
        produce(a, 8, 0, "deleted");
        produce(a, 7, 1, "aborted");
        produce(a, 6, 1, "committed");
        assertThat(end(a, 7, false)).isCompleted();
        assertThat(end(a, 6, true)).isCompleted();
        CompletableFuture<Long> deleted = a.leader().deleteBefore(4);
        trio.advanceMs(500);
        assertThat(deleted).isCompleted();

        c.restart();
        trio.advanceMs(3_000);

        assertThat(trio.state().inSync()).contains(c.id);
        assertThat(c.log().transactions().producers()).isEqualTo(a.leader().producers());
        assertThat(c.log().transactions().stableOffset(8)).isEqualTo(4);
        assertThat(end(a, 8, false)).isCompleted();
        trio.advanceMs(500);
        assertThat(TestLogs.committedValues(c.log())).containsExactly("committed");
    }

    @Test
    void aPartitionThatMovesToAnotherNodeKeepsWhatIsOpenAbortedAndFenced() throws IOException {
        moveTo(a);
        produce(a, 6, 0, "aborted before");
        var unused = a.leader().appendMarker(new Marker(6, (short) 1, false, 0, true), 1);
        produce(a, 7, 0, "committed after");
        produce(a, 8, 0, "aborted after");

        moveTo(b);
        trio.advanceMs(500);

        assertThat(a.hasFiles()).isFalse();
        assertThat(b.leader().lastStableOffset()).isEqualTo(2);
        assertThatThrownBy(() -> produce(b, 6, 1, "late")).hasMessageContaining("have reached 1");
        assertThat(end(b, 8, false)).isCompleted();
        assertThat(end(b, 7, true)).isCompleted();
        assertThat(TestLogs.committedValues(b.log())).containsExactly("committed after");
    }

    @Test
    void aCopyThatHasARecordWhoseMarkerIsCompactedAwayMeanwhileIsNotLeftWithAnOpenTransaction() throws IOException {
        trio.cluster.alterTopic(
                "orders",
                Map.of(
                        "cleanup.policy", "compact",
                        "segment.ms", "1000",
                        "delete.retention.ms", "0",
                        "min.cleanable.dirty.ratio", "0"));
        moveTo(a);
        produceKeyed(7, 0, "k", "replaced");
        produceKeyed(6, 0, "large", "x".repeat(SegmentRead.CHUNK_BYTES));
        assertThat(end(a, 7, true)).isCompleted();
        assertThat(end(a, 6, true)).isCompleted();
        trio.advanceMs(2_000);
        trio.cluster.alterCluster(Map.of("replica.catch.up.bytes.per.second", "1024"));
        moveTo(a, b);
        trio.advanceMs(500);
        trio.wires.cut(a.id, b.id);
        assertThat(b.log().transactions().of(7).open()).isNotNull();

        produceKeyed(8, 0, "k", "latest");
        produceKeyed(8, 1, "large", "small");
        assertThat(end(a, 8, true)).isCompleted();
        trio.advanceMs(2_000);
        produceKeyed(9, 0, "k", "aborted");
        assertThat(end(a, 9, false)).isCompleted();
        trio.advanceMs(3_000);
        assertThat(TestLogs.readAll(a.log(), 1 << 20)).extracting(Read::offset).doesNotContain(0L, 2L);
        trio.cluster.alterCluster(Map.of("replica.catch.up.bytes.per.second", "" + (100 << 20)));
        trio.wires.mend(a.id, b.id);
        moveTo(b);
        trio.advanceMs(5_000);

        assertThat(b.leader().lastStableOffset()).isEqualTo(b.leader().endOffset());
        assertThat(TestLogs.committedValues(b.log())).containsExactly("latest", "small");
    }
}
