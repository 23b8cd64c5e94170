package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.TestLogs;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
}
