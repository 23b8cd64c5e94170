package dev.headrace.systemtests.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.client.Claim;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TokensTest {
    private static final TopicPartition PARTITION = new TopicPartition("plain", 0);

    private final Anomalies anomalies = new Anomalies();
    private final Tokens tokens = new Tokens(anomalies);

    @Test
    void aCommitThatWasSentBeforeTheNextGrantMayBeAccepted() {
        Claim first = grant(PARTITION, 3);
        long latestAtSending = tokens.latest(PARTITION);
        Claim second = grant(PARTITION, 8);
        tokens.commitAccepted(first, latestAtSending);
        tokens.commitAccepted(second, tokens.latest(PARTITION));
        assertThat(anomalies.kinds()).isEmpty();
    }

    @Test
    void oneThatWasSentAfterItMeansTwoHolders() {
        Claim first = grant(PARTITION, 3);
        grant(PARTITION, 8);
        tokens.commitAccepted(first, tokens.latest(PARTITION));
        assertThat(anomalies.kinds()).containsExactly(Anomaly.TWO_HOLDERS);
    }

    @Test
    void aPartitionsTokensOnlyRise() {
        grant(PARTITION, 8);
        grant(PARTITION, 3);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.TOKEN_WENT_BACK);
    }

    @Test
    void noTokenComesTwiceInAGroup() {
        grant(PARTITION, 8);
        grant(new TopicPartition("plain", 1), 8);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.TOKEN_WENT_BACK);
    }

    @Test
    void aRunInWhichNoFormerHolderCommitsProvesNothing() {
        Claim first = grant(PARTITION, 3);
        tokens.commitRefused(first, tokens.latest(PARTITION));
        assertThatThrownBy(tokens::summary).hasMessageContaining("fencing was not tested");

        grant(PARTITION, 8);
        tokens.commitRefused(first, tokens.latest(PARTITION));
        assertThat(tokens.summary()).contains("2 claims", "1 commits");
    }

    private Claim grant(TopicPartition partition, long token) {
        var claim = new Claim(partition, token, 0);
        tokens.granted(claim, tokens.latest(partition));
        return claim;
    }
}
