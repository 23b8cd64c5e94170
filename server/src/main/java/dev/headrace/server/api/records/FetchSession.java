package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * What one reader has asked for and been told, so that requests and replies carry only what changed (KIP-227). Its
 * monitor guards it, since a reader may come back on another connection.
 */
final class FetchSession {
    private static final long UNTOLD = -1;

    private static final class Entry {
        private FetchTarget target;
        private long highWatermark = UNTOLD;
        private long stableOffset = UNTOLD;
        private long startOffset = UNTOLD;
        private @Nullable String topicName;

        Entry(FetchTarget target) {
            this.target = target;
        }
    }

    private final int id;
    private final KafkaPrincipal owner;
    private final boolean usesTopicIds;
    private final Map<PartitionRef, Entry> entries = new LinkedHashMap<>();
    private int nextEpoch;

    FetchSession(int id, KafkaPrincipal owner, boolean usesTopicIds) {
        this.owner = owner;
        this.id = id;
        this.usesTopicIds = usesTopicIds;
    }

    int id() {
        return id;
    }

    KafkaPrincipal owner() {
        return owner;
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

    /** Tells a reader by id what became of a topic that the session once knew: it is gone, or another has its name. */
    private static void followTopic(Entry entry, PartitionData result, ClusterImage image) {
        if (entry.topicName == null) {
            Topic topic = entry.target.partition().topic().in(image);
            entry.topicName = topic == null ? null : topic.name();
        } else if (result.errorCode() == Errors.UNKNOWN_TOPIC_ID.code()) {
            if (image.topicOrView(entry.topicName) == null) {
                result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
            } else {
                result.setErrorCode(Errors.INCONSISTENT_TOPIC_ID.code()).setAbortedTransactions(null);
            }
        }
    }

    /**
     * Notes a partition's result, and returns whether it is news to the reader.
     *
     * @param rotate whether a partition that gave records goes to the back, so that a byte limit starves none
     */
    synchronized boolean tell(PartitionRef partition, PartitionData result, boolean rotate, ClusterImage image) {
        Entry entry = entries.get(partition);
        if (entry == null) {
            return true;
        }
        followTopic(entry, result, image);
        boolean failed = result.errorCode() != Errors.NONE.code();
        boolean hasRecords = result.records().sizeInBytes() > 0;
        boolean news = failed
                || hasRecords
                || result.preferredReadReplica() != Racks.NOBODY
                || result.divergingEpoch().epoch() >= 0
                || entry.highWatermark != result.highWatermark()
                || entry.stableOffset != result.lastStableOffset()
                || entry.startOffset != result.logStartOffset();
        entry.highWatermark = failed ? UNTOLD : result.highWatermark();
        entry.stableOffset = result.lastStableOffset();
        entry.startOffset = result.logStartOffset();
        if (hasRecords && rotate) {
            entries.remove(partition);
            entries.put(partition, entry);
        }
        return news;
    }
}
