package dev.headrace.systemtests.chaos;

import static org.apache.kafka.common.protocol.Errors.KAFKA_STORAGE_ERROR;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class FullDiskChecksTest {
    private final Anomalies anomalies = new Anomalies();
    private final Attempts attempts = new Attempts(anomalies);

    @Test
    void aClearRefusalThatEndsByItselfPasses() {
        assertThat(check(List.of(0, 1, 4), NONE, REQUEST_TIMED_OUT, REQUEST_TIMED_OUT, KAFKA_STORAGE_ERROR, NONE))
                .isEmpty();
    }

    @Test
    void aRefusalMustNameItsCause() {
        attempts.note(KAFKA_STORAGE_ERROR, "Disk error when trying to access log file on the disk.");
        assertThat(anomalies.kinds()).containsExactly(Anomaly.FULL_DISK_MISHANDLED);
    }

    @Test
    void recordsMustNotEatTheReserve() {
        assertThat(check(List.of(1, 2), KAFKA_STORAGE_ERROR, NONE, NONE)).containsExactly(Anomaly.FULL_DISK_MISHANDLED);
    }

    @Test
    void writingMustResume() {
        assertThat(check(List.of(0), NONE, KAFKA_STORAGE_ERROR)).containsExactly(Anomaly.FULL_DISK_MISHANDLED);
    }

    @Test
    void anAcceptedRecordMustBeThere() {
        assertThat(check(List.of(2), NONE, KAFKA_STORAGE_ERROR, NONE)).containsExactly(Anomaly.LOST);
    }

    @Test
    void aRefusedRecordMustNot() {
        assertThat(check(List.of(0, 1, 2), NONE, KAFKA_STORAGE_ERROR, NONE)).containsExactly(Anomaly.DUPLICATED);
    }

    @Test
    void aNodeWithoutSpaceMayLogErrorsIfItSaysSoButNoBugs() {
        String error = "10:00:00.000Z ERROR Health: Could not write the journal";
        String bug = "10:00:00.001Z ERROR Dispatcher: A request failed unexpectedly. This is a bug; please report it.";
        assertThat(Shortages.errorsForLackOfSpace(error)).isEmpty();
        assertThat(Shortages.errorsForLackOfSpace(error + "\njava.io.IOException: No space left on device\n" + bug))
                .containsExactly(error);
    }

    private Set<Anomaly> check(List<Integer> stored, Errors... replies) {
        for (Errors reply : replies) {
            attempts.note(reply, reply == KAFKA_STORAGE_ERROR ? "The node's disk is nearly full." : null);
        }
        attempts.check(stored);
        return anomalies.kinds();
    }
}
