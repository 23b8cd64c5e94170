package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** What the tellers were told of their transfers, and the checks of what is read against that. Any thread may call it. */
final class Books {
    /** A teller numbers its transfers from 1. */
    record Transfer(int teller, int number, int from, int to, long amount) {
        List<Posting> postings() {
            return List.of(new Posting(teller, number, from, -amount), new Posting(teller, number, to, amount));
        }
    }

    /** One of a transfer's two records. */
    record Posting(int teller, int number, int account, long amount) {}

    enum Fate {
        OPEN,
        /** The commit has been asked for, and its outcome is not known. */
        IN_DOUBT,
        COMMITTED,
        ABORTED
    }

    private record Id(int teller, int number) {}

    private final Anomalies anomalies;
    private final Map<Id, Transfer> transfers = new LinkedHashMap<>();
    private final Map<Id, Fate> fates = new HashMap<>();
    private final Map<Integer, Integer> lastCommitted = new HashMap<>();

    Books(Anomalies anomalies) {
        this.anomalies = anomalies;
    }

    synchronized void note(Transfer transfer, Fate fate) {
        var id = new Id(transfer.teller(), transfer.number());
        transfers.put(id, transfer);
        fates.put(id, fate);
        if (fate == Fate.COMMITTED) {
            lastCommitted.put(transfer.teller(), transfer.number());
        }
    }

    /**
     * Each transaction also commits its transfer's number as a group's offset. Once a teller has fenced its earlier
     * producer, that offset settles its latest transfer, and the records must then agree.
     *
     * @param bookmark the stable offset, or 0 if there is none
     */
    synchronized void settle(Transfer latest, long bookmark) {
        if (fates.get(new Id(latest.teller(), latest.number())) == Fate.IN_DOUBT) {
            note(latest, bookmark == latest.number() ? Fate.COMMITTED : Fate.ABORTED);
        }
        int expected = lastCommitted.getOrDefault(latest.teller(), 0);
        if (bookmark != expected) {
            anomalies.add(
                    bookmark < expected ? Anomaly.COMMIT_WENT_BACK : Anomaly.UNCOMMITTED_READ,
                    "teller " + latest.teller() + " last committed the offset " + expected + ", and reads " + bookmark);
        }
    }

    /** For a posting that a {@code read_committed} consumer has just been given. */
    synchronized void checkRead(String reader, Posting posting) {
        Fate fate = fates.get(new Id(posting.teller(), posting.number()));
        if (fate != Fate.COMMITTED && fate != Fate.IN_DOUBT) {
            anomalies.add(
                    Anomaly.UNCOMMITTED_READ,
                    reader + " got " + posting + ", whose transfer is " + Objects.toString(fate, "unknown"));
        }
    }

    /** For all that one consumer was given, from the start to the end, after the tellers have finished. */
    synchronized void checkAll(String reader, List<Posting> read) {
        Map<Posting, Integer> counts = new HashMap<>();
        long total = 0;
        for (Posting posting : read) {
            checkRead(reader, posting);
            total += posting.amount();
            if (counts.merge(posting, 1, Integer::sum) == 2) {
                anomalies.add(Anomaly.DUPLICATED, reader + " got " + posting + " twice");
            }
        }
        transfers.forEach((id, transfer) -> {
            List<Posting> missing = new ArrayList<>(transfer.postings());
            missing.removeIf(counts::containsKey);
            if (fates.get(id) == Fate.COMMITTED && !missing.isEmpty()) {
                anomalies.add(Anomaly.LOST, reader + " never got the committed " + missing);
            }
        });
        if (total != 0) {
            anomalies.add(Anomaly.UNBALANCED, "for " + reader + " the accounts' total has changed by " + total);
        }
    }

    /** The ends are high watermarks from so long before the stable offsets that any transaction has timed out since. */
    void checkStable(Map<TopicPartition, Long> ends, Map<TopicPartition, Long> stableOffsets) {
        ends.forEach((partition, end) -> {
            long stable = stableOffsets.getOrDefault(partition, -1L);
            if (stable < end) {
                anomalies.add(
                        Anomaly.STUCK, "the stable offset of " + partition + " stays at " + stable + " of " + end);
            }
        });
    }

    @Override
    public synchronized String toString() {
        return Collections.frequency(fates.values(), Fate.COMMITTED) + " committed and "
                + Collections.frequency(fates.values(), Fate.ABORTED) + " aborted transfers";
    }
}
