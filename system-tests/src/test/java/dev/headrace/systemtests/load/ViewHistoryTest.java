package dev.headrace.systemtests.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ViewHistoryTest {
    private static final List<Entry> SOURCE = IntStream.range(0, 9)
            .mapToObj(number -> new Entry(number, 1, number))
            .toList();

    @Test
    void exactlyTheMatchesPass() {
        assertThat(check(View.byTag("plain"), at(0, 3, 7))).isEmpty();
        assertThat(check(View.byExpression("plain"), at(7))).isEmpty();
    }

    @Test
    void aRecordThatDoesNotMatchIsCaught() {
        assertThat(check(View.byTag("plain"), at(0, 3, 4, 7))).containsExactly(Anomaly.UNFILTERED);
        assertThat(check(View.byExpression("plain"), at(3, 7))).containsExactly(Anomaly.UNFILTERED);
    }

    @Test
    void aMatchThatIsNotShownIsLost() {
        assertThat(check(View.byTag("plain"), at(0, 7))).containsExactly(Anomaly.LOST);
    }

    @Test
    void matchesComeOnceAndInOrder() {
        assertThat(check(View.byTag("plain"), at(0, 3, 3, 7))).containsExactly(Anomaly.DUPLICATED);
        assertThat(check(View.byTag("plain"), at(3, 0, 7))).containsExactly(Anomaly.REORDERED);
    }

    @Test
    void aMatchMustBeTheSourcesRecordAtThatOffset() {
        assertThat(check(View.byExpression("plain"), List.of(new Entry(7, 2, 7))))
                .containsExactly(Anomaly.OFFSET_REUSED);
    }

    private static List<Entry> at(Integer... offsets) {
        return Stream.of(offsets).map(SOURCE::get).toList();
    }

    private static Set<Anomaly> check(View view, List<Entry> shown) {
        var history = new History(List.of(view.source()), 1);
        PartitionHistory source = history.of(new TopicPartition(view.source(), 0));
        SOURCE.forEach(source::acknowledge);
        var reader = new ViewHistory("a reader", view, history);
        shown.forEach(entry -> reader.read(0, entry));
        source.checkReplies(SOURCE);
        reader.checkReadAll();
        return history.anomalies().kinds();
    }
}
