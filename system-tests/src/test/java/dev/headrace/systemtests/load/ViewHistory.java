package dev.headrace.systemtests.load;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What one consumer was shown of one view, from its start. One thread at a time owns it. */
public final class ViewHistory {
    private final String reader;
    private final View view;
    private final History history;
    private final Map<Integer, BitSet> shownOffsets = new HashMap<>();

    public ViewHistory(String reader, View view, History history) {
        this.reader = reader + " of " + view.name();
        this.view = view;
        this.history = history;
    }

    public List<TopicPartition> sources() {
        return history.partitions().stream()
                .filter(partition -> partition.topic().equals(view.source()))
                .toList();
    }

    public void read(int partition, Entry entry) {
        // That checks, in the end, that the source has this very record at this offset.
        history.of(new TopicPartition(view.source(), partition)).read(entry);
        BitSet shown = shownIn(partition);
        int offset = Math.toIntExact(entry.offset());
        String what = reader + "-" + partition + " got " + entry;
        if (!view.matches().test(entry)) {
            history.anomalies().add(Anomaly.UNFILTERED, what);
        }
        if (offset < shown.length()) {
            history.anomalies()
                    .add(
                            shown.get(offset) ? Anomaly.DUPLICATED : Anomaly.REORDERED,
                            what + " after offset " + (shown.length() - 1));
        }
        shown.set(offset);
    }

    public int count() {
        return shownOffsets.values().stream().mapToInt(BitSet::cardinality).sum();
    }

    /** Once it has read to the end, and after {@link History#checkAgainstLeaders}: checks that it got every match. */
    public void checkReadAll() {
        for (TopicPartition source : sources()) {
            BitSet shown = shownIn(source.partition());
            history.checkReadAll(
                    reader, source, entry -> view.matches().test(entry) && !shown.get(Math.toIntExact(entry.offset())));
        }
    }

    private BitSet shownIn(int partition) {
        return shownOffsets.computeIfAbsent(partition, first -> new BitSet());
    }
}
