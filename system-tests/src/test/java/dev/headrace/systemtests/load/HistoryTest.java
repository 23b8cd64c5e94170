package dev.headrace.systemtests.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Shows that the checks catch each kind of anomaly, and pass what is allowed. */
class HistoryTest {
    private static final TopicPartition PLAIN = new TopicPartition("plain", 0);
    private static final TopicPartition COMPACTED = new TopicPartition(History.COMPACTED, 0);

    private static final Entry ONCE = new Entry(0, 1, 0);
    private static final Entry OVERWRITTEN = new Entry(1, 1, 1);
    private static final Entry DELETED = new Entry(2, 1, 2);
    private static final Entry OVERWRITING = new Entry(3, 1, 151);
    private static final Entry TOMBSTONE = new Entry(4, 1, 2 + Entry.TOMBSTONE_DELAY);
    private static final List<Entry> ALL = List.of(ONCE, OVERWRITTEN, DELETED, OVERWRITING, TOMBSTONE);

    private final History history = new History(List.of(PLAIN.topic(), COMPACTED.topic()), 1);

    @Test
    void aWholeLogPasses() {
        ALL.forEach(history.of(PLAIN)::read);
        assertThat(check(PLAIN, ALL, ALL)).isEmpty();
    }

    @Test
    void aGroupMustReadEveryRecordOnce() {
        List.of(ONCE, OVERWRITTEN, OVERWRITTEN, OVERWRITING, TOMBSTONE).forEach(history.of(PLAIN)::read);
        assertThat(check(PLAIN, ALL, ALL)).isEmpty();

        history.checkReadOnce();

        assertThat(history.anomalies().kinds()).containsExactlyInAnyOrder(Anomaly.DUPLICATED, Anomaly.LOST);
    }

    @Test
    void writersMayInterleave() {
        var entries = List.of(new Entry(0, 1, 0), new Entry(1, 1, 1), new Entry(2, 2, 0), new Entry(3, 1, 2));
        assertThat(check(PLAIN, entries, entries)).isEmpty();
    }

    @Test
    void aMissingTailIsLost() {
        assertThat(check(PLAIN, ALL, ALL.subList(0, 4))).containsExactly(Anomaly.LOST);
        assertThatThrownBy(history.anomalies()::requireNone).hasMessageContaining("plain-0: a copy lacks " + TOMBSTONE);
    }

    @Test
    void aSecondCopyIsADuplicate() {
        assertThat(check(PLAIN, List.of(ONCE), List.of(ONCE, new Entry(1, 1, 0))))
                .containsExactly(Anomaly.DUPLICATED);
    }

    @Test
    void aDuplicateThatCompactionRemovedLeavesAGap() {
        var retried = List.of(new Entry(1, 1, 0));
        assertThat(check(COMPACTED, retried, retried)).containsExactly(Anomaly.DUPLICATED);
    }

    @Test
    void anAckWithoutAnOffsetPassesWhetherItsRecordIsKeptOrCompacted() {
        var acks = List.of(new Entry(-1, 1, 0), new Entry(-1, 1, 1), DELETED, OVERWRITING, TOMBSTONE);
        assertThat(check(COMPACTED, acks, List.of(ONCE, OVERWRITING))).isEmpty();
    }

    @Test
    void anAckWithoutAnOffsetExcusesNoSecondCopy() {
        assertThat(check(PLAIN, List.of(new Entry(-1, 1, 0)), List.of(ONCE, new Entry(1, 1, 0))))
                .containsExactly(Anomaly.DUPLICATED);
    }

    @Test
    void anAckWithoutAnOffsetExcusesNoLoss() {
        assertThat(check(PLAIN, List.of(ONCE, new Entry(-1, 1, 1)), List.of(ONCE)))
                .containsExactly(Anomaly.LOST);
    }

    @Test
    void aRecordThatOvertakesAnotherIsReordered() {
        var entries = List.of(new Entry(0, 1, 1), new Entry(1, 1, 0));
        assertThat(check(PLAIN, entries, entries)).containsExactly(Anomaly.REORDERED);
    }

    @Test
    void aLogThatRepeatsAnOffsetIsReordered() {
        assertThat(check(PLAIN, List.of(ONCE), List.of(ONCE, ONCE))).containsExactly(Anomaly.REORDERED);
    }

    @Test
    void twoAcksOfOneOffsetAreCaught() {
        var rival = new Entry(0, 2, 0);
        assertThat(check(PLAIN, List.of(ONCE, rival), List.of(rival)))
                .containsExactlyInAnyOrder(Anomaly.OFFSET_REUSED, Anomaly.LOST);
    }

    @Test
    void aReadOfWhatWasLaterTruncatedIsCaught() {
        history.of(PLAIN).read(new Entry(0, 2, 0));
        assertThat(check(PLAIN, ALL, ALL)).containsExactly(Anomaly.OFFSET_REUSED);
    }

    @Test
    void aSecondReadThatDiffersIsCaught() {
        history.of(PLAIN).read(ONCE);
        history.of(PLAIN).read(new Entry(0, 2, 0));
        assertThat(check(PLAIN, ALL, ALL)).containsExactly(Anomaly.OFFSET_REUSED);
    }

    @Test
    void compactionMayRemoveWhatIsOverwrittenOrDeleted() {
        assertThat(check(COMPACTED, ALL, List.of(ONCE, OVERWRITING))).isEmpty();
    }

    @Test
    void compactionMustKeepTheLastRecordOfAKey() {
        assertThat(check(COMPACTED, ALL, List.of(ONCE, OVERWRITTEN))).containsExactly(Anomaly.LOST);
    }

    @Test
    void aValueMustNotOutliveItsTombstone() {
        assertThat(check(COMPACTED, ALL, List.of(ONCE, DELETED, OVERWRITING))).containsExactly(Anomaly.UNDELETED);
    }

    @Test
    void aCommittedOffsetMayOnlyRise() {
        GroupHistory group = history.group();
        group.commit(PLAIN, 7);
        group.checkCommitted(PLAIN, group.floor(PLAIN), 7);
        group.checkCommitted(PLAIN, group.floor(PLAIN), 9);
        assertThat(history.anomalies().kinds()).isEmpty();

        group.checkCommitted(PLAIN, group.floor(PLAIN), 6);
        assertThat(history.anomalies().kinds()).containsExactly(Anomaly.COMMIT_WENT_BACK);
    }

    @Test
    void aCommittedOffsetMayFallOnlyToACommitThatWentUnanswered() {
        GroupHistory group = history.group();
        group.commitUnanswered(PLAIN, 5);
        group.commit(PLAIN, 7);
        group.checkCommitted(PLAIN, group.floor(PLAIN), 5);
        group.commit(PLAIN, 6);
        group.checkCommitted(PLAIN, group.floor(PLAIN), 6);
        assertThat(history.anomalies().kinds()).isEmpty();

        group.checkCommitted(PLAIN, group.floor(PLAIN), 4);
        assertThat(history.anomalies().kinds()).containsExactly(Anomaly.COMMIT_WENT_BACK);
    }

    @Test
    void whatOneGroupReadDoesNotCountForAnother() {
        var other = new GroupHistory("other", history);
        ALL.forEach(entry -> history.group().read(PLAIN, entry));
        ALL.subList(1, 5).forEach(entry -> other.read(PLAIN, entry));
        check(PLAIN, ALL, ALL);
        history.group().checkReadAll();
        assertThat(history.anomalies().kinds()).isEmpty();

        other.checkReadAll();
        assertThatThrownBy(history.anomalies()::requireNone).hasMessageContaining("other never read " + ONCE);
    }

    @Test
    void aChangedByteIsCaught() {
        var sent = Entry.toSend(PLAIN, 1, 0);
        assertThat(Entry.of(0, sent.key(), sent.value(), sent.headers().toArray()))
                .isEqualTo(ONCE);
        assertThatThrownBy(() -> Entry.of(
                        0, "other".getBytes(UTF_8), sent.value(), sent.headers().toArray()))
                .hasMessageContaining("not what was sent");

        sent.value()[1_000] ^= 1;
        assertThatThrownBy(() ->
                        Entry.of(0, sent.key(), sent.value(), sent.headers().toArray()))
                .hasMessageContaining("not what was sent");
    }

    @Test
    void aLoggedErrorIsCaughtAndAWarningIsNot() {
        Remains.checkLogLines(List.of("2026-01-01T10:00:00.000Z WARN Link: ERROR from a peer"), history.anomalies());
        assertThat(history.anomalies().kinds()).isEmpty();

        Remains.checkLogLines(List.of("2026-01-01T10:00:00.000Z ERROR Link: A timer failed"), history.anomalies());
        assertThat(history.anomalies().kinds()).containsExactly(Anomaly.NODE_FAILED);
    }

    private Set<Anomaly> check(TopicPartition partition, List<Entry> acknowledged, List<Entry> stored) {
        acknowledged.forEach(history.of(partition)::acknowledge);
        history.of(partition).checkReplies(stored);
        history.checkLog("a copy", partition, stored);
        return history.anomalies().kinds();
    }
}
