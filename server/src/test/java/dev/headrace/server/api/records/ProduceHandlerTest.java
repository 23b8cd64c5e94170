package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Requests;
import dev.headrace.replication.LoneNode;
import dev.headrace.server.api.PipelinedHandler;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProduceHandlerTest {
    private static final int MAX_INFLATED_BYTES = 4 << 20;

    private final LoneNode node = new LoneNode();
    private final FakeScheduler codecs = new FakeScheduler();
    private final ProduceHandler handler = new ProduceHandler(node.replicas, codecs, MAX_INFLATED_BYTES, enrolment -> {
        throw new AssertionError("Only a transaction needs its coordinator");
    });
    private PipelinedHandler.Lane<ProduceRequestData> connection = handler.openLane();

    @AfterEach
    void stop() {
        node.close();
    }

    private Progress send(int acks, MemoryRecords records) {
        return send(Requests.produce("orders", 0, acks, records));
    }

    private static ProduceRequestData repeated(MemoryRecords records, int times) {
        ProduceRequestData request = Requests.produce("orders", 0, -1, records);
        var topic = request.topicData().iterator().next();
        topic.setPartitionData(Collections.nCopies(times, topic.partitionData().get(0)));
        return request;
    }

    private Progress send(ProduceRequestData request) {
        return Progress.of(connection, request, 12, node.writer);
    }

    private Progress sendSequence(int epoch, int sequence) {
        Progress progress = send(
                -1,
                MemoryRecords.withIdempotentRecords(
                        Compression.NONE, 7, (short) epoch, sequence, Batches.records("v")));
        node.sync();
        return progress;
    }

    private static MemoryRecords zeros(int bytes) {
        return MemoryRecords.withRecords(Compression.zstd().build(), new SimpleRecord(1, null, new byte[bytes]));
    }

    @Test
    void aLaterBatchNeverOvertakesOneThatGotARetriableError() {
        assertThat(sendSequence(0, 0).error()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        node.create("orders", Map.of());

        assertThat(sendSequence(0, 1).error()).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertThat(sendSequence(0, 0).error()).isEqualTo(Errors.NONE);
        assertThat(sendSequence(0, 1).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void aRetryWhoseOffsetIsForgottenIsToldThatItIsADuplicate() {
        node.create("orders", Map.of());
        for (int sequence = 0; sequence < 11; sequence++) {
            sendSequence(0, sequence);
        }

        assertThat(sendSequence(0, 0).error()).isEqualTo(Errors.DUPLICATE_SEQUENCE_NUMBER);
        assertThat(sendSequence(0, 1).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void theRetryMayComeThroughAnotherConnection() {
        sendSequence(0, 0);
        node.create("orders", Map.of());
        var first = connection;
        connection = handler.openLane();
        sendSequence(0, 0);

        connection = first;

        assertThat(sendSequence(0, 1).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void aProducerThatGivesUpOnTheRefusedBatchStartsANewEpoch() {
        sendSequence(0, 0);
        node.create("orders", Map.of());

        assertThat(sendSequence(1, 0).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void heavyDecompressionLeavesTheEventLoopAndKeepsItsPlace() {
        node.create("orders", Map.of());
        assertThat(send(-1, zeros(1000)).admitted).isTrue();

        Progress heavy = send(-1, zeros(MAX_INFLATED_BYTES / 2));
        assertThat(heavy.admitted).isFalse();

        codecs.runDue();
        node.sync();
        assertThat(heavy.error()).isEqualTo(Errors.NONE);
        assertThat(node.leader("orders").highWatermark()).isEqualTo(2);
    }

    @Test
    void aBombStoresNothing() {
        node.create("orders", Map.of());

        Progress bomb = send(-1, zeros(2 * MAX_INFLATED_BYTES));
        codecs.runDue();

        assertThat(bomb.error()).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThat(node.leader("orders").endOffset()).isZero();
    }

    @Test
    void aStalledSyncTimesOutButKeepsItsMemoryAccounted() {
        node.create("orders", Map.of());
        Progress stalled = send(-1, zeros(10));
        node.write();

        stalled.timeout.run();

        assertThat(stalled.error()).isEqualTo(Errors.REQUEST_TIMED_OUT);
        assertThat(stalled.settled).isFalse();
        node.sync();
        assertThat(stalled.settled).isTrue();
    }

    @Test
    void withoutAcksAnErrorClosesTheConnection() {
        assertThat(send(0, zeros(10)).outcome).asString().startsWith("closed").contains("'orders' does not exist");

        node.create("orders", Map.of());
        Progress stored = send(0, zeros(10));
        node.sync();
        assertThat(stored.outcome).isEqualTo("silence");
    }

    @Test
    void aReplyNamesOnlySoManyRecordsAtFault() {
        node.create("orders", Map.of("cleanup.policy", "compact"));
        var keyless = Batches.records(Collections.nCopies(1_000, "v").toArray(String[]::new));

        Progress progress = send(repeated(MemoryRecords.withRecords(Compression.NONE, keyless), 15));

        var results = ((ProduceResponseData) progress.outcome)
                .responses()
                .iterator()
                .next()
                .partitionResponses();
        assertThat(results).hasSize(15).allMatch(result -> result.errorCode() == Errors.INVALID_RECORD.code());
        assertThat(results.stream()
                        .mapToInt(result -> result.recordErrors().size())
                        .sum())
                .isEqualTo(Production.MAX_FAULTS);
    }

    @Test
    void aRequestFullOfBombsLetsOthersUseTheCodecThread() {
        node.create("orders", Map.of());
        Progress bombs = send(repeated(zeros(2 * MAX_INFLATED_BYTES), 3));
        var bombsDoneFirst = new AtomicBoolean(true);
        codecs.execute(() -> bombsDoneFirst.set(bombs.admitted));

        codecs.runDue();

        assertThat(bombsDoneFirst).isFalse();
        assertThat(bombs.error()).isEqualTo(Errors.MESSAGE_TOO_LARGE);
    }
}
