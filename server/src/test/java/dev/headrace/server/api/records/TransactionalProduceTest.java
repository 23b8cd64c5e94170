package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Requests;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.LoneNode;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.api.PipelinedHandler;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionalProduceTest {
    private record Question(Enrolment enrolment, CompletableFuture<Map<PartitionId, Errors>> answer) {}

    private final LoneNode node = new LoneNode();
    private final PartitionLeader leader = node.create("orders", Map.of());
    private final Queue<Question> questions = new ArrayDeque<>();
    private final ProduceHandler handler = new ProduceHandler(node.replicas, node.writer, 1 << 20, this::ask);
    private final PipelinedHandler.Lane<ProduceRequestData> connection = handler.openLane();

    @AfterEach
    void stop() {
        node.close();
    }

    private CompletableFuture<Map<PartitionId, Errors>> ask(Enrolment enrolment) {
        var question = new Question(enrolment, new CompletableFuture<>());
        questions.add(question);
        return question.answer();
    }

    private Enrolment answer(Errors error) {
        Question question = questions.remove();
        var errors = new HashMap<PartitionId, Errors>();
        question.enrolment().partitions().forEach(partition -> errors.put(partition, error));
        question.answer().complete(errors);
        node.sync();
        return question.enrolment();
    }

    private static ProduceRequestData request(String topic, int sequence) {
        var records =
                MemoryRecords.withTransactionalRecords(Compression.NONE, 7, (short) 0, sequence, Batches.records("v"));
        return Requests.produce(topic, 0, -1, records).setTransactionalId("transfers");
    }

    private Progress send(ProduceRequestData request, int version) {
        Progress progress = Progress.of(connection, request, version, node.writer);
        node.sync();
        return progress;
    }

    /** A batch of the older protocol, in a partition that the open transaction has added. */
    private Errors sendAdded(PipelinedHandler.Lane<ProduceRequestData> lane, int sequence) {
        Progress progress = Progress.of(lane, request("orders", sequence), 11, node.writer);
        node.sync();
        if (!questions.isEmpty()) {
            answer(Errors.NONE);
        }
        return progress.error();
    }

    private void end(boolean commit) {
        var unused = leader.appendMarker(new Marker(7, (short) 0, commit, 0, false), 1);
    }

    @Test
    void lateBatchesOfAnAbortedTransactionJoinNoLaterOne() {
        var givenUp = handler.openLane();
        var alsoGivenUp = handler.openLane();
        assertThat(sendAdded(givenUp, 0)).isEqualTo(Errors.NONE);
        end(false);

        assertThat(sendAdded(givenUp, 1)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        assertThat(sendAdded(connection, 1)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        assertThat(sendAdded(connection, 1)).isEqualTo(Errors.NONE);
        assertThat(sendAdded(givenUp, 2)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        end(true);
        assertThat(sendAdded(alsoGivenUp, 2)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);

        assertThat(leader.endOffset()).as("two batches and their markers").isEqualTo(4);
    }

    @Test
    void aLiveProducerRepeatsItselfOnceAfterEachAbortAndNeverAfterACommit() {
        for (int sequence = 0; sequence < 9; sequence += 3) {
            end(false);
            assertThat(sendAdded(connection, sequence)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
            assertThat(sendAdded(connection, sequence + 1)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
            assertThat(sendAdded(connection, sequence)).isEqualTo(Errors.NONE);
            assertThat(sendAdded(connection, sequence + 1)).isEqualTo(Errors.NONE);
            end(true);
            assertThat(sendAdded(connection, sequence + 2)).isEqualTo(Errors.NONE);
        }
    }

    @ParameterizedTest
    @CsvSource({"11, false", "12, true"})
    void theFirstBatchHoldsItsConnectionUntilTheCoordinatorAnswersAndLaterOnesAskNobody(int version, boolean adds) {
        Progress first = send(request("orders", 0), version);
        assertThat(first.admitted).isFalse();
        assertThat(leader.endOffset()).isZero();

        assertThat(answer(Errors.NONE)).isEqualTo(new Enrolment("transfers", 7, (short) 0, List.of(leader.id()), adds));

        assertThat(first.error()).isEqualTo(Errors.NONE);
        assertThat(send(request("orders", 1), version).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void oneQuestionCoversAllPartitionsOfARequest() {
        PartitionLeader other = node.create("other", Map.of());
        ProduceRequestData request = request("orders", 0);
        request.topicData()
                .add(request("other", 0).topicData().iterator().next().duplicate());
        send(request, 12);

        assertThat(answer(Errors.NONE).partitions()).containsExactly(leader.id(), other.id());
        assertThat(other.highWatermark()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "10, TRANSACTION_ABORTABLE, INVALID_TXN_STATE",
        "11, TRANSACTION_ABORTABLE, TRANSACTION_ABORTABLE",
        "12, PRODUCER_FENCED, INVALID_PRODUCER_EPOCH",
        "12, INVALID_PRODUCER_ID_MAPPING, INVALID_PRODUCER_ID_MAPPING",
        "12, NOT_COORDINATOR, NOT_ENOUGH_REPLICAS",
        "11, CONCURRENT_TRANSACTIONS, NOT_ENOUGH_REPLICAS",
        "12, CONCURRENT_TRANSACTIONS, CONCURRENT_TRANSACTIONS"
    })
    void aRefusalComesInACodeThatTheProducerKnows(int version, Errors coordinators, Errors producers) {
        Progress progress = send(request("orders", 0), version);

        answer(coordinators);

        assertThat(progress.error()).isEqualTo(producers);
        assertThat(leader.endOffset()).isZero();
    }

    @Test
    void aMarkerThatOvertakesTheAnswerHasTheCoordinatorAskedAgain() {
        Progress progress = send(request("orders", 0), 11);
        end(true);

        answer(Errors.NONE);
        answer(Errors.TRANSACTION_ABORTABLE);

        assertThat(progress.error()).isEqualTo(Errors.TRANSACTION_ABORTABLE);
        assertThat(leader.endOffset()).as("only the marker").isEqualTo(1);
    }

    @Test
    void afterTooManyRacesTheProducerIsToldToRetryAndNoLaterBatchOvertakes() {
        Progress first = send(request("orders", 0), 11);
        for (int i = 0; i < Enrolling.MAX_ATTEMPTS; i++) {
            end(true);
            answer(Errors.NONE);
        }
        assertThat(first.error()).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);

        Progress second = send(request("orders", 1), 11);
        answer(Errors.NONE);

        assertThat(second.error()).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @ParameterizedTest
    @CsvSource({"producer, true", "gzip, false"})
    void aBatchThatIsCheckedAgainIsNotRefusedForTheTimeThatItWasGivenHere(String codec, boolean overtaken) {
        node.cluster.alterTopic("orders", Map.of("message.timestamp.type", "LogAppendTime", "compression.type", codec));
        Progress progress = send(request("orders", 0), 12);
        if (overtaken) {
            end(false);
            answer(Errors.NONE);
        }

        answer(Errors.NONE);

        assertThat(progress.error()).isEqualTo(Errors.NONE);
    }

    @Test
    void aTransactionalBatchNeedsATransactionalId() {
        assertThat(send(request("orders", 0).setTransactionalId(null), 12).error())
                .isEqualTo(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }

    @Test
    void aTransactionalBatchOnAPageCacheTopicIsAcknowledgedOnceSynced() {
        node.cluster.alterTopic("orders", Map.of("durability", "page-cache"));
        send(request("orders", 0), 12);
        answer(Errors.NONE);

        Progress second = Progress.of(connection, request("orders", 1), 12, node.writer);
        node.write();
        assertThat(second.outcome).isNull();

        node.sync();
        assertThat(second.error()).isEqualTo(Errors.NONE);
    }
}
