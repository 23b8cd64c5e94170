package dev.headrace.systemtests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Ledger ledger = new Ledger();
    private final Anomalies anomalies = new Anomalies();

    @BeforeEach
    void acknowledgeOneOfEach() {
        ledger.kept("kept");
        ledger.deleted("deleted");
        ledger.committed("group", 7);
    }

    @Test
    void callsOfUnknownOutcomeMayHaveTakenEffect() {
        ledger.checkTopics("a node", Set.of("kept", "unknown"), anomalies);
        ledger.checkOffsets(Map.of("group", 7L, "unknown", 8L), anomalies);
        assertThat(anomalies.kinds()).isEmpty();
    }

    @Test
    void aMissingTopicIsLost() {
        ledger.checkTopics("a node", Set.of(), anomalies);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.LOST);
    }

    @Test
    void aDeletedTopicMustStayDeleted() {
        ledger.checkTopics("a node", Set.of("kept", "deleted"), anomalies);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNDELETED);
    }

    @Test
    void aMissingCommitIsCaught() {
        ledger.checkOffsets(Map.of(), anomalies);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.COMMIT_WENT_BACK);
    }
}
