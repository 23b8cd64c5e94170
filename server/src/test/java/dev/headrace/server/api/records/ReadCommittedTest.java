package dev.headrace.server.api.records;

import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.Acks;
import dev.headrace.replication.LoneNode;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.filter.Filters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReadCommittedTest {
    private static final long ADA = 7;
    private static final long BOB = 8;
    private static final short EPOCH = 0;
    private static final long TIME_MS = FakeScheduler.START_WALL_CLOCK_MS;

    private final LoneNode node = new LoneNode();
    private final FakeScheduler loop = new FakeScheduler();
    private final PartitionLeader leader = node.create("orders", Map.of());
    private FetchHandler handler = newHandler();

    @AfterEach
    void stop() {
        node.close();
    }

    private FetchHandler newHandler() {
        return new FetchHandler(
                new Racks(node.replicas, 1, () -> true),
                new FakeGate(),
                loop,
                new Filters(node.store.tagIndex(), loop),
                1,
                1 << 20);
    }

    /** Each record is a millisecond later than the one before it. */
    private void begin(long producerId, String value) {
        var records = MemoryRecords.withTransactionalRecords(
                Compression.NONE, producerId, EPOCH, 0, Batches.record(TIME_MS + leader.endOffset(), "k", value));
        leader.append(Batches.buffer(records), Acks.ALL_IN_SYNC, false, leader.guard());
        settle();
    }

    private void end(long producerId, boolean commit) {
        var unused = leader.appendMarker(new Marker(producerId, EPOCH, commit, 0, false), TIME_MS);
        settle();
    }

    private void settle() {
        node.sync();
        loop.runDue();
    }

    private static FetchRequestData request(long offset, int maxBytes) {
        var partition =
                new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(maxBytes);
        var topic = new FetchRequestData.FetchTopic().setTopic("orders").setPartitions(List.of(partition));
        return new FetchRequestData()
                .setIsolationLevel(IsolationLevel.READ_COMMITTED.id())
                .setMaxWaitMs(500)
                .setMinBytes(1)
                .setTopics(List.of(topic));
    }

    private CompletableFuture<FetchResponseData> fetch(FetchRequestData request) {
        var reply = handler.handle(request, Calls.of(12, loop));
        loop.runDue();
        return reply;
    }

    private static PartitionData result(CompletableFuture<FetchResponseData> reply) {
        assertThat(reply).isCompleted();
        return reply.join().responses().get(0).partitions().get(0);
    }

    private static List<Long> offsets(PartitionData result) {
        List<Long> offsets = new ArrayList<>();
        ((MemoryRecords) result.records()).batches().forEach(batch -> offsets.add(batch.baseOffset()));
        return offsets;
    }

    private static AbortedTransaction aborted(long producerId, long firstOffset) {
        return new AbortedTransaction().setProducerId(producerId).setFirstOffset(firstOffset);
    }

    private long lookUp(long timestamp, IsolationLevel isolation) {
        var partition = new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(timestamp);
        var topic =
                new ListOffsetsRequestData.ListOffsetsTopic().setName("orders").setPartitions(List.of(partition));
        var request =
                new ListOffsetsRequestData().setIsolationLevel(isolation.id()).setTopics(List.of(topic));
        return new ListOffsetsHandler(node.replicas, Runnable::run, new Filters(node.store.tagIndex(), loop))
                .handle(request, Calls.of(11, loop))
                .join()
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .offset();
    }

    @Test
    void aReaderWaitsBehindTheOldestOpenTransactionUntilItsMarkerIsAcknowledged() {
        begin(ADA, "a");
        begin(BOB, "b");
        var waiting = fetch(request(0, 1 << 20));
        end(BOB, true);
        var unused = leader.appendMarker(new Marker(ADA, EPOCH, false, 0, false), TIME_MS);
        node.write();
        loop.runDue();
        assertThat(waiting).isNotDone();

        settle();

        assertThat(offsets(result(waiting))).containsExactly(0L, 1L, 2L, 3L);
        assertThat(result(waiting).lastStableOffset()).isEqualTo(4);
        assertThat(result(waiting).abortedTransactions()).containsExactly(aborted(ADA, 0));
    }

    @Test
    void anotherReaderGetsOpenTransactionsAndNoListOfAbortedOnes() {
        begin(ADA, "a");
        end(ADA, false);
        begin(BOB, "b");

        PartitionData result = result(fetch(request(0, 1 << 20).setIsolationLevel((byte) 0)));

        assertThat(offsets(result)).containsExactly(0L, 1L, 2L);
        assertThat(result.lastStableOffset()).isEqualTo(2);
        assertThat(result.abortedTransactions()).isNull();
    }

    @Test
    void aReaderPastTheStableOffsetIsNotOutOfRange() {
        begin(ADA, "a");
        begin(BOB, "b");

        PartitionData result = result(fetch(request(1, 1 << 20).setMaxWaitMs(0)));

        assertThat(result.errorCode()).isZero();
        assertThat(offsets(result)).isEmpty();
    }

    @Test
    void batchesFromTheDiskAndThoseReadAheadComeWithTheirAbortedTransactions() {
        begin(ADA, "a".repeat(10_000));
        begin(BOB, "b".repeat(10_000));
        end(ADA, false);
        end(BOB, false);
        node.losePower();
        node.start();
        handler = newHandler();

        PartitionData first = result(fetch(request(0, 15_000)));
        assertThat(offsets(first)).containsExactly(0L);
        assertThat(first.abortedTransactions()).containsExactly(aborted(ADA, 0));

        PartitionData readAhead = result(handler.handle(request(1, 15_000), Calls.of(12, loop)));
        assertThat(readAhead.abortedTransactions()).containsExactly(aborted(ADA, 0), aborted(BOB, 1));
    }

    @Test
    void aSessionHearsOfTheMarksWhileATransactionIsOpenAndGetsItsRecordsAfterwards() {
        int session = fetch(request(0, 1 << 20).setMaxWaitMs(0).setSessionEpoch(0))
                .join()
                .sessionId();
        FetchRequestData next = request(0, 0).setTopics(List.of()).setSessionId(session);
        begin(ADA, "a");
        PartitionData open = result(fetch(next.duplicate().setMaxWaitMs(0).setSessionEpoch(1)));
        assertThat(List.of(open.lastStableOffset(), open.highWatermark())).containsExactly(0L, 1L);
        var waiting = fetch(next.setSessionEpoch(2));

        end(ADA, true);

        assertThat(offsets(result(waiting))).containsExactly(0L, 1L);
        assertThat(result(waiting).abortedTransactions()).isEmpty();
    }

    @Test
    void lookupsEndAtTheStableOffset() {
        begin(ADA, "a");
        end(ADA, true);
        begin(BOB, "b");
        List<Long> lookups = List.of(LATEST_TIMESTAMP, TIME_MS, TIME_MS + 2, MAX_TIMESTAMP);

        assertThat(lookups.stream().map(time -> lookUp(time, IsolationLevel.READ_COMMITTED)))
                .containsExactly(2L, 0L, -1L, -1L);
        assertThat(lookups.stream().map(time -> lookUp(time, IsolationLevel.READ_UNCOMMITTED)))
                .containsExactly(3L, 0L, 2L, 2L);
    }
}
