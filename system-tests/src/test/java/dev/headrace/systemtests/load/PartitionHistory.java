package dev.headrace.systemtests.load;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What clients were told about one partition, and the checks of it. Any thread may call it. */
public final class PartitionHistory {
    private final Anomalies.Sink anomalies;
    private final List<Entry> acknowledged = new ArrayList<>();
    private final Unplaced unplaced = new Unplaced();
    private final Map<Long, Entry> read = new HashMap<>();
    private long lastReadOffset = -1;
    private long readsThatWentBack;

    PartitionHistory(Anomalies.Sink anomalies) {
        this.anomalies = anomalies;
    }

    synchronized void acknowledge(Entry entry) {
        if (entry.offset() < 0) {
            unplaced.add(entry);
        } else {
            acknowledged.add(entry);
        }
    }

    public synchronized int acknowledgedCount() {
        return acknowledged.size() + unplaced.size();
    }

    /** A consumer got this record. */
    public synchronized void read(Entry entry) {
        if (entry.offset() <= lastReadOffset) {
            readsThatWentBack++;
        }
        lastReadOffset = entry.offset();
        Entry earlier = read.putIfAbsent(entry.offset(), entry);
        if (earlier != null && !earlier.equals(entry)) {
            anomalies.add(Anomaly.OFFSET_REUSED, "consumers read " + earlier + " and then " + entry);
        }
    }

    /**
     * Checks the replies against each other, once every send has its ack. Offsets without gaps then rule out a
     * duplicate, even one that compaction has removed.
     *
     * @param stored the leader's log, which shows where the records are that were acknowledged without an offset
     */
    public synchronized void checkReplies(List<Entry> stored) {
        acknowledged.addAll(unplaced.takeFoundIn(stored));
        acknowledged.addAll(unplaced.takeFoundIn(read.values()));
        acknowledged.addAll(unplaced.takeIntoGapsOf(acknowledged));
        Map<Long, Entry> byOffset = new HashMap<>();
        Map<Integer, Entry> lastByWriter = new HashMap<>();
        long nextOffset = 0;
        for (Entry entry : inOffsetOrder()) {
            Entry rival = byOffset.put(entry.offset(), entry);
            if (rival != null) {
                anomalies.add(Anomaly.OFFSET_REUSED, "both " + rival + " and " + entry + " were acknowledged");
            } else if (entry.offset() != nextOffset) {
                anomalies.add(Anomaly.DUPLICATED, "offset " + nextOffset + " was spent on no acknowledged record");
            }
            nextOffset = entry.offset() + 1;
            Entry last = lastByWriter.put(entry.writer(), entry);
            if (last != null && last.number() > entry.number()) {
                anomalies.add(Anomaly.REORDERED, last + " precedes " + entry);
            }
        }
        for (Entry entry : read.values()) {
            Entry due = byOffset.get(entry.offset());
            if (!entry.equals(due)) {
                anomalies.add(Anomaly.OFFSET_REUSED, "a consumer read " + entry + ", and " + due + " was acknowledged");
            }
        }
    }

    /** After {@link #checkReplies}, for a group that has read to the end and had no cause to read anything again. */
    synchronized void checkReadOnce(boolean isCompacted) {
        if (readsThatWentBack > 0) {
            anomalies.add(Anomaly.DUPLICATED, "the group went back " + readsThatWentBack + " times");
        }
        checkReadAll("the group", isCompacted, entry -> !read.containsKey(entry.offset()));
    }

    /** After {@link #checkReplies}, for a reader that has come to the end. */
    synchronized void checkReadAll(String reader, boolean isCompacted, Predicate<Entry> wasMissed) {
        // A consumer that lags may rightly miss a tombstone.
        for (Entry entry : isCompacted ? dueAfterCompaction(List.of()) : inOffsetOrder()) {
            if (wasMissed.test(entry)) {
                anomalies.add(Anomaly.LOST, reader + " never read " + entry);
            }
        }
    }

    /** Checks one copy of the log, in the order in which it was read, once every send has its ack. */
    public synchronized void checkLog(String source, List<Entry> stored, boolean isCompacted) {
        Set<Entry> acks = new HashSet<>(acknowledged);
        long lastOffset = -1;
        for (Entry entry : stored) {
            if (entry.offset() <= lastOffset) {
                anomalies.add(Anomaly.REORDERED, source + " has " + entry + " after offset " + lastOffset);
            } else if (!acks.contains(entry)) {
                anomalies.add(Anomaly.DUPLICATED, source + " has " + entry + ", which was not acknowledged there");
            }
            lastOffset = entry.offset();
        }
        Set<Entry> kept = new HashSet<>(stored);
        for (Entry entry : isCompacted ? dueAfterCompaction(stored) : inOffsetOrder()) {
            if (!kept.contains(entry)) {
                anomalies.add(
                        entry.isTombstone() && isCompacted ? Anomaly.UNDELETED : Anomaly.LOST,
                        source + " lacks " + entry);
            }
        }
    }

    /** The last record of each key; but a tombstone only while the log has something for it to delete. */
    private List<Entry> dueAfterCompaction(List<Entry> stored) {
        Set<String> storedKeys = new HashSet<>();
        stored.forEach(entry -> storedKeys.add(entry.key()));
        Map<String, Entry> latest = new HashMap<>();
        inOffsetOrder().forEach(entry -> latest.put(entry.key(), entry));
        return latest.values().stream()
                .filter(entry -> !entry.isTombstone() || storedKeys.contains(entry.key()))
                .sorted(Comparator.comparingLong(Entry::offset))
                .toList();
    }

    private List<Entry> inOffsetOrder() {
        return acknowledged.stream()
                .sorted(Comparator.comparingLong(Entry::offset))
                .toList();
    }
}
