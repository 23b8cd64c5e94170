package dev.headrace.storage;

import static dev.headrace.storage.ProducerHistory.StoredBatch.FORGOTTEN;
import static org.apache.kafka.common.record.internal.DefaultRecordBatch.incrementSequence;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.storage.ProducerHistory.StoredBatch;
import dev.headrace.storage.ProducerState.Sent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which retries a log recognises. Each question is also put to a copy that has been through a checkpoint. */
class ProducerStateTest {
    private final ProducerState producer = new ProducerState();
    private final List<Sent> log = new ArrayList<>();
    private short epoch;
    private int leaderEpoch;
    private int sequence;
    private long offset;

    private void send(int batches, int recordsEach) {
        for (int i = 0; i < batches; i++) {
            int last = incrementSequence(sequence, recordsEach - 1);
            var sent = new Sent(epoch, leaderEpoch, new StoredBatch(sequence, last, offset, offset + recordsEach, 1));
            log.add(sent);
            producer.add(sent, 0);
            sequence = incrementSequence(last, 1);
            offset += recordsEach;
        }
    }

    /** Keeps so many batches, which must be fewer than would leave any of the latest. */
    private void truncateTo(int batches) {
        Sent last = log.get(batches - 1);
        log.subList(batches, log.size()).clear();
        offset = last.batch().endOffset();
        sequence = incrementSequence(last.batch().lastSequence(), 1);
        epoch = last.epoch();
        producer.truncate(offset, log.subList(batches - ProducerHistory.MAX_BATCHES, batches));
    }

    private StoredBatch original(int baseSequence, int lastSequence) {
        ByteBuffer bytes = ByteBuffer.allocate(producer.encodedBytes());
        producer.writeTo(bytes);
        assertThat(bytes.hasRemaining()).isFalse();
        StoredBatch found = producer.original(baseSequence, lastSequence);
        assertThat(ProducerState.readFrom(bytes.flip()).original(baseSequence, lastSequence))
                .isEqualTo(found);
        return found;
    }

    private long offsetOf(int onlySequence) {
        return original(onlySequence, onlySequence).baseOffset();
    }

    @Test
    void aBatchBeforeTheLatestIsKnownToLieBelowThem() {
        send(30, 1);

        assertThat(offsetOf(20)).isEqualTo(20);
        assertThat(original(19, 19)).isEqualTo(new StoredBatch(19, 19, FORGOTTEN, 20, FORGOTTEN));
        assertThat(offsetOf(0)).isEqualTo(FORGOTTEN);
    }

    @Test
    void whatIsAheadOrCutsAcrossTheLatestBatchesIsNoRetry() {
        send(30, 2);

        assertThat(original(62, 63)).isNull();
        assertThat(original(58, 60)).isNull();
        assertThat(original(58, 58)).isNull();
        assertThat(original(39, 40)).isNull();
        assertThat(original(Integer.MAX_VALUE, 0)).isNull();
    }

    @Test
    void theLastFiveOfThreeEarlierLeaderEpochsKeepTheirOffsetsForAWhile() {
        for (; leaderEpoch < 5; leaderEpoch++) {
            send(20, 1);
        }

        assertThat(List.of(35, 39, 55, 79)).allMatch(each -> offsetOf(each) == each);
        assertThat(List.of(19, 34, 40, 80)).allMatch(each -> offsetOf(each) == FORGOTTEN);

        assertThat(producer.forgetOldEpochEnds(ProducerState.EPOCH_ENDS_KEPT_MS - 1))
                .isFalse();
        assertThat(producer.forgetOldEpochEnds(ProducerState.EPOCH_ENDS_KEPT_MS))
                .isTrue();
        assertThat(offsetOf(79)).isEqualTo(FORGOTTEN);
    }

    @Test
    void nothingIsClaimedFromBeforeAProducersFirstBatchHere() {
        sequence = 17;
        send(20, 1);

        assertThat(offsetOf(17)).isEqualTo(FORGOTTEN);
        assertThat(original(16, 16)).isNull();
        assertThat(original(16, 17)).isNull();
    }

    @Test
    void nothingIsClaimedAcrossSequencesThatTheLogNeverSaw() {
        send(20, 1);
        sequence = 25;
        send(20, 1);

        assertThat(offsetOf(25)).isEqualTo(FORGOTTEN);
        assertThat(original(24, 24)).isNull();
    }

    @Test
    void aNewProducerEpochInheritsNothing() {
        send(20, 1);
        leaderEpoch++;
        epoch++;
        sequence = 0;
        send(12, 1);

        assertThat(offsetOf(0)).isEqualTo(FORGOTTEN);
        assertThat(offsetOf(11)).isEqualTo(31);
        assertThat(original(15, 15)).isNull();
    }

    @Test
    void theRunContinuesWhereSequencesWrapAround() {
        sequence = Integer.MAX_VALUE - 3;
        send(20, 3);

        assertThat(original(Integer.MAX_VALUE, 1)).isNotNull();
        assertThat(original(Integer.MAX_VALUE - 3, Integer.MAX_VALUE - 1)).isNotNull();
        assertThat(original(Integer.MAX_VALUE - 4, Integer.MAX_VALUE - 4)).isNull();
    }

    @Test
    void sequencesFromTheLastTimeRoundAreNotMistakenForThoseAhead() {
        send(20, 1);
        leaderEpoch++;
        send(128, 1 << 24);
        assertThat(sequence).isEqualTo(20);
        assertThat(original(21, 21)).isNull();

        truncateTo(140);
        send(1, (1 << 27) - 20);
        send(12, 1);

        assertThat(sequence).isEqualTo(12);
        assertThat(original(15, 15)).as("once the end of a leader epoch").isNull();
        assertThat(original(Integer.MAX_VALUE, Integer.MAX_VALUE)).isNotNull();
    }

    @Test
    void truncationTakesBackWhatItRemovesAndNoMore() {
        sequence = 100;
        send(20, 1);
        leaderEpoch++;
        send(30, 1);

        truncateTo(17);

        assertThat(original(118, 118)).isNull();
        assertThat(offsetOf(116)).isEqualTo(16);
        assertThat(offsetOf(100)).isEqualTo(FORGOTTEN);
        assertThat(original(99, 99)).isNull();
    }

    @Test
    void truncationIntoAnEarlierProducerEpochForgetsTheLaterRun() {
        sequence = 100;
        send(10, 1);
        epoch++;
        sequence = 0;
        send(200, 1);

        truncateTo(8);

        assertThat(offsetOf(107)).isEqualTo(7);
        assertThat(original(50, 50)).isNull();
    }
}
