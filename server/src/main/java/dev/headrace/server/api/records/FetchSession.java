package dev.headrace.server.api.records;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;

/**
 * What one reader has asked for and been told, so that requests and replies carry only what changed (KIP-227). Its
 * monitor guards it, since a reader may come back on another connection.
 */
final class FetchSession {
    private static final long UNTOLD = -1;

    private static final class Entry {
        private FetchTarget target;
        private long highWatermark = UNTOLD;
        private long startOffset = UNTOLD;

        Entry(FetchTarget target) {
            this.target = target;
        }
    }

    private final int id;
    private final boolean usesTopicIds;
    private final Map<PartitionRef, Entry> entries = new LinkedHashMap<>();
    private int nextEpoch;

    FetchSession(int id, boolean usesTopicIds) {
        this.id = id;
        this.usesTopicIds = usesTopicIds;
    }

    int id() {
        return id;
    }

    synchronized int size() {
        return entries.size();
    }

    /** Applies a request's changes, if it is the session's next request. */
    synchronized Errors update(
            int epoch, boolean withTopicIds, List<FetchTarget> changed, List<PartitionRef> forgotten) {
        if (epoch != nextEpoch) {
            return Errors.INVALID_FETCH_SESSION_EPOCH;
        }
        if (withTopicIds != usesTopicIds) {
            return Errors.FETCH_SESSION_TOPIC_ID_ERROR;
        }
        for (FetchTarget target : changed) {
            entries.computeIfAbsent(target.partition(), partition -> new Entry(target)).target = target;
        }
        forgotten.forEach(entries::remove);
        nextEpoch = nextEpoch == Integer.MAX_VALUE ? 1 : nextEpoch + 1;
        return Errors.NONE;
    }

    synchronized List<FetchTarget> targets() {
        List<FetchTarget> targets = new ArrayList<>(entries.size());
        entries.values().forEach(entry -> targets.add(entry.target));
        return targets;
    }

    /**
     * Notes a partition's result, and returns whether it is news to the reader.
     *
     * @param rotate whether a partition that gave records goes to the back, so that a byte limit starves none
     */
    synchronized boolean tell(PartitionRef partition, PartitionData result, boolean rotate) {
        Entry entry = entries.get(partition);
        if (entry == null) {
            return true;
        }
        boolean failed = result.errorCode() != Errors.NONE.code();
        boolean hasRecords = result.records().sizeInBytes() > 0;
        boolean news = failed
                || hasRecords
                || result.divergingEpoch().epoch() >= 0
                || entry.highWatermark != result.highWatermark()
                || entry.startOffset != result.logStartOffset();
        entry.highWatermark = failed ? UNTOLD : result.highWatermark();
        entry.startOffset = result.logStartOffset();
        if (hasRecords && rotate) {
            entries.remove(partition);
            entries.put(partition, entry);
        }
        return news;
    }
}
