package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.replication.LoneNode;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.filter.Filters;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FetchHandlerTest {
    private static final int WAIT_MS = 500;

    private final LoneNode node = new LoneNode();
    private final FakeScheduler loop = new FakeScheduler();
    private final FakeScheduler disk = new FakeScheduler();
    private final PartitionLeader leader = node.create("orders", Map.of());
    private final FakeGate gate = new FakeGate();
    private FetchHandler handler = new FetchHandler(racks(), gate, disk, filters(), 1, 1 << 20);

    @AfterEach
    void stop() {
        node.close();
    }

    private Filters filters() {
        return new Filters(node.store.tagIndex(), disk);
    }

    private Racks racks() {
        return new Racks(node.replicas, 1, () -> true);
    }

    private static FetchRequestData request(int minBytes) {
        var partition = new FetchRequestData.FetchPartition().setPartitionMaxBytes(1 << 20);
        var topic = new FetchRequestData.FetchTopic().setTopic("orders").setPartitions(List.of(partition));
        return new FetchRequestData()
                .setMaxWaitMs(WAIT_MS)
                .setMinBytes(minBytes)
                .setTopics(List.of(topic));
    }

    private CompletableFuture<FetchResponseData> fetch(FetchRequestData request) {
        return handler.handle(request, Calls.of(12, loop));
    }

    private void produce(String value) {
        leader.append(Batches.of(value));
        node.sync();
        loop.runDue();
    }

    private static FetchResponseData.PartitionData result(CompletableFuture<FetchResponseData> reply) {
        assertThat(reply).isCompleted();
        return reply.join().responses().get(0).partitions().get(0);
    }

    private static Iterable<?> records(CompletableFuture<FetchResponseData> reply) {
        return ((MemoryRecords) result(reply).records()).records();
    }

    @Test
    void aWaitingReaderWakesWhenRecordsAreAcknowledgedAndNotBefore() {
        var reply = fetch(request(1));
        leader.append(Batches.of("a"));
        node.write();
        loop.runDue();
        assertThat(reply).isNotDone();

        node.sync();
        loop.runDue();

        assertThat(records(reply)).hasSize(1);
        assertThat(disk.pendingTasks()).as("recent records need no disk thread").isZero();
        assertThat(loop.pendingTasks()).as("no timer is left").isZero();
    }

    @Test
    void aWithheldPartitionCostsNothingWhileItsReaderWaitsAndIsNotHeldPastTheWait() {
        gate.withholdOnly("orders");
        produce("a");
        var reply = fetch(request(1));
        produce("b");
        loop.advanceMs(WAIT_MS - 1);
        assertThat(reply).isNotDone();
        assertThat(gate.questions).isEqualTo(1);

        loop.advanceMs(1);

        assertThat(records(reply)).isEmpty();
        assertThat(result(reply).highWatermark()).isEqualTo(2);
        assertThat(gate.watchers).isEmpty();
    }

    @Test
    void aSessionLeavesAWithheldPartitionOutAndHasItsRecordsTheMomentItIsReleased() {
        gate.withholdOnly("orders");
        produce("a");
        int sessionId =
                fetch(request(1).setMaxWaitMs(0).setSessionEpoch(0)).join().sessionId();
        FetchRequestData next = request(1).setTopics(List.of()).setSessionId(sessionId);
        var quiet = fetch(next.duplicate().setSessionEpoch(1));
        loop.advanceMs(WAIT_MS);
        assertThat(quiet.join().responses()).isEmpty();
        var waiting = fetch(next.duplicate().setSessionEpoch(2));

        gate.withholdOnly();
        loop.runDue();

        assertThat(records(waiting)).hasSize(1);
    }

    @Test
    void aReaderThatWasWaitingWhenItsPauseBeganGetsNothing() {
        var reply = fetch(request(1));
        gate.withholdOnly("orders");
        produce("a");
        assertThat(reply).isNotDone();

        gate.withholdOnly();
        loop.runDue();

        assertThat(records(reply)).hasSize(1);
    }

    @Test
    void aReaderThatIsHeldBackForATimeIsServedWhenThatEndsAndTheGateHearsOfItOnce() {
        gate.otherwise = Allowance.nothingFor(100);
        var reply = fetch(request(1));
        gate.otherwise = Allowance.COUNTED;
        loop.advanceMs(100);
        assertThat(reply).isNotDone();

        produce("a");

        assertThat(gate.sentBytes).containsExactly(result(reply).records().sizeInBytes());
        assertThat(records(reply)).hasSize(1);
        assertThat(loop.pendingTasks()).isZero();
    }

    @Test
    void anAllowanceTrimsAReplyToWholeBatches() {
        List.of("a", "b").forEach(this::produce);
        gate.otherwise = Allowance.upTo(1);

        assertThat(records(fetch(request(1)))).hasSize(1);
    }

    @Test
    void aTrimmedPartitionGetsOneBatchBehindAnotherUnlessTheReadersOwnLimitForbidsIt() {
        node.create("refunds", Map.of()).append(Batches.of("r"));
        produce("a");
        gate.otherwise = Allowance.upTo(1);
        FetchRequestData both = request(1);
        var second = both.topics().get(0).duplicate().setTopic("refunds");
        both.setTopics(List.of(both.topics().get(0), second));
        assertThat(fetch(both)
                        .join()
                        .responses()
                        .get(1)
                        .partitions()
                        .get(0)
                        .records()
                        .sizeInBytes())
                .isPositive();

        second.partitions().get(0).setPartitionMaxBytes(2);

        assertThat(fetch(both)
                        .join()
                        .responses()
                        .get(1)
                        .partitions()
                        .get(0)
                        .records()
                        .sizeInBytes())
                .isZero();
    }

    @Test
    void tooFewBytesAreHeldUntilTheWaitIsOver() {
        var reply = fetch(request(10_000));
        produce("a");
        loop.advanceMs(WAIT_MS - 1);
        assertThat(reply).isNotDone();

        loop.advanceMs(1);

        assertThat(records(reply)).hasSize(1);
    }

    @Test
    void oldRecordsAreReadOffTheEventLoop() {
        produce("a");
        node.losePower();
        node.start();
        handler = new FetchHandler(racks(), gate, disk, filters(), 1, 1 << 20);
        long readsBefore = node.disk.reads();

        var reply = fetch(request(1));
        loop.runDue();
        assertThat(node.disk.reads()).isEqualTo(readsBefore);

        disk.runDue();
        loop.runDue();
        assertThat(records(reply)).hasSize(1);
    }

    @Test
    void aReaderThatIsBehindFindsItsNextRecordsReadAhead() {
        List.of("a", "b", "c").forEach(letter -> produce(letter.repeat(10_000)));
        node.losePower();
        node.start();
        handler = new FetchHandler(racks(), gate, disk, filters(), 1, 15_000);
        FetchRequestData request = request(1);
        var first = fetch(request);
        disk.runDue();
        loop.runDue();
        assertThat(records(first)).hasSize(1);
        disk.runDue();

        request.topics().get(0).partitions().get(0).setFetchOffset(1);

        assertThat(records(fetch(request)))
                .as("without waiting for a disk thread")
                .hasSize(1);
        disk.runDue();
        loop.advanceMs(ReadAhead.KEEP_MS);
        request.topics().get(0).partitions().get(0).setFetchOffset(2);
        assertThat(fetch(request)).as("what went unused is dropped").isNotDone();
    }

    @Test
    void aWaitingReaderHearsAtOnceThatItsTopicIsGone() {
        var reply = fetch(request(1));

        node.cluster.deleteTopic("orders");
        loop.runDue();

        assertThat(result(reply).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }

    @Test
    void aFullSessionCacheMakesRoomOnlyAtTheCostOfAnUnusedSession() {
        FetchRequestData opening = request(0).setSessionEpoch(0);
        int first = fetch(opening).join().sessionId();
        assertThat(first).isPositive();
        assertThat(fetch(opening).join().sessionId()).isZero();

        loop.advanceMs(FetchSessions.EVICTABLE_AFTER_MS);

        assertThat(fetch(opening).join().sessionId()).isPositive();
        assertThat(fetch(request(0).setSessionId(first).setSessionEpoch(1))
                        .join()
                        .errorCode())
                .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
    }

    @Test
    void noSessionKeepsANameThatNoTopicCouldHave() {
        FetchRequestData overlong = request(0).setSessionEpoch(0);
        overlong.topics().get(0).setTopic("x".repeat(250));
        assertThat(fetch(overlong).join().sessionId()).isZero();

        int session = fetch(request(0).setSessionEpoch(0)).join().sessionId();
        assertThat(session).isPositive();
        assertThat(fetch(overlong.setSessionId(session).setSessionEpoch(1))
                        .join()
                        .errorCode())
                .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
    }
}
