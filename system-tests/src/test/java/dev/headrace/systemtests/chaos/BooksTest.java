package dev.headrace.systemtests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.chaos.Books.Fate;
import dev.headrace.systemtests.chaos.Books.Posting;
import dev.headrace.systemtests.chaos.Books.Transfer;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BooksTest {
    private static final Transfer COMMITTED = new Transfer(1, 1, 0, 1, 10);
    private static final Transfer ABORTED = new Transfer(1, 2, 1, 2, 20);
    private static final Transfer LATEST = new Transfer(1, 3, 2, 0, 30);
    private static final TopicPartition ACCOUNT = Accounts.ALL.get(0);

    private final Anomalies anomalies = new Anomalies();
    private final Books books = new Books(anomalies);

    @BeforeEach
    void endTwoTransfers() {
        books.note(COMMITTED, Fate.COMMITTED);
        books.note(ABORTED, Fate.ABORTED);
        books.note(LATEST, Fate.IN_DOUBT);
    }

    private void read(Transfer... transfers) {
        books.checkAll(
                "a reader",
                Stream.of(transfers).flatMap(each -> each.postings().stream()).toList());
    }

    @Test
    void aTransferInDoubtMayBeReadOrNot() {
        read(COMMITTED);
        read(COMMITTED, LATEST);
        books.checkStable(Map.of(ACCOUNT, 5L), Map.of(ACCOUNT, 5L));
        assertThat(anomalies.kinds()).isEmpty();
    }

    @Test
    void anAbortedTransferMustNotBeRead() {
        read(COMMITTED, ABORTED);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNCOMMITTED_READ);
    }

    @Test
    void aTransferMustNotBeReadBeforeItsCommitIsAskedFor() {
        books.note(LATEST, Fate.OPEN);
        books.checkRead("a reader", LATEST.postings().get(0));
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNCOMMITTED_READ);
    }

    @Test
    void aMissingTransferIsLostThoughTheTotalIsRight() {
        read();
        assertThat(anomalies.kinds()).containsExactly(Anomaly.LOST);
    }

    @Test
    void aTransferThatIsReadTwiceIsCaughtThoughTheTotalIsRight() {
        read(COMMITTED, COMMITTED);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.DUPLICATED);
    }

    @Test
    void halfATransferChangesTheTotal() {
        List<Posting> whole = COMMITTED.postings();
        books.checkAll(
                "a reader",
                List.of(whole.get(0), whole.get(1), LATEST.postings().get(0)));
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNBALANCED);
    }

    @Test
    void aStableOffsetThatStaysBelowAnOldEndIsStuck() {
        books.checkStable(Map.of(ACCOUNT, 5L), Map.of(ACCOUNT, 4L));
        assertThat(anomalies.kinds()).containsExactly(Anomaly.STUCK);
    }

    @Test
    void aTransferWhoseOffsetCommittedMustHaveItsRecords() {
        books.settle(LATEST, LATEST.number());
        read(COMMITTED);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.LOST);
    }

    @Test
    void aTransferWhoseOffsetDidNotCommitMustHaveNoRecords() {
        books.settle(LATEST, COMMITTED.number());
        read(COMMITTED, LATEST);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNCOMMITTED_READ);
    }

    @Test
    void theOffsetOfAnAbortedTransferMustNotBeRead() {
        books.settle(LATEST, ABORTED.number());
        assertThat(anomalies.kinds()).containsExactly(Anomaly.UNCOMMITTED_READ);
    }

    @Test
    void theOffsetOfACommittedTransferMustStay() {
        books.settle(LATEST, 0);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.COMMIT_WENT_BACK);
    }
}
