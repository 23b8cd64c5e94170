package dev.headrace.server.browse;

import static java.util.Objects.requireNonNullElse;

import dev.headrace.cluster.Topic;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.calls.CallFormat;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * One step of a search, as it goes to the leader of some partitions.
 *
 * @param topicId of a topic or a view
 * @param timeMs if it is not {@link #NO_TIME}, it says where to begin, and the positions' offsets do not
 * @param starts an offset outside the log stands for the nearer end
 * @param where empty for all records
 * @param contains likewise
 */
record Query(
        Uuid topicId,
        List<RecordCalls.Position> starts,
        long timeMs,
        boolean backward,
        String where,
        String contains,
        int limit,
        int maxFieldBytes,
        boolean readCommitted) {
    static final long NO_TIME = -1;

    static Query of(RecordCalls.Search search, Topic topic) {
        Integer only = search.partition();
        if (only != null) {
            checkHas(topic, only);
        }
        var starts = new TreeMap<Integer, RecordCalls.Position>();
        if (search.positions() != null) {
            for (RecordCalls.Position position : search.positions()) {
                checkHas(topic, position.partition());
                starts.put(position.partition(), position);
            }
        } else {
            long offset = search.from() == RecordCalls.Start.LATEST
                    ? Long.MAX_VALUE
                    : requireNonNullElse(search.offset(), 0L);
            for (int index = 0; index < topic.partitions().size(); index++) {
                starts.put(index, new RecordCalls.Position(index, offset));
            }
        }
        starts.keySet().removeIf(index -> only != null && !only.equals(index));
        return new Query(
                topic.id(),
                List.copyOf(starts.values()),
                requireNonNullElse(search.timeMs(), NO_TIME),
                search.backward(),
                requireNonNullElse(search.where(), ""),
                requireNonNullElse(search.contains(), ""),
                requireNonNullElse(search.limit(), RecordCalls.DEFAULT_LIMIT),
                requireNonNullElse(search.maxFieldBytes(), RecordCalls.DEFAULT_FIELD_BYTES),
                !search.uncommitted());
    }

    static void checkHas(Topic topic, int partition) {
        if (topic.partition(partition) == null) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    Text.quote(topic.name()) + " has no partition " + partition + ". Choose one from 0 to "
                            + (topic.partitions().size() - 1) + ".");
        }
    }

    Query from(List<RecordCalls.Position> some) {
        return new Query(topicId, some, timeMs, backward, where, contains, limit, maxFieldBytes, readCommitted);
    }

    byte[] encode() {
        return CallFormat.GENERAL
                .encoder()
                .uuid(topicId)
                .list(starts, (out, start) -> out.int32(start.partition()).int64(start.offset()))
                .int64(timeMs)
                .bool(backward)
                .string(where)
                .string(contains)
                .int32(limit)
                .int32(maxFieldBytes)
                .bool(readCommitted)
                .finish();
    }

    static Query decode(byte[] bytes) {
        return CallFormat.GENERAL.decode(
                bytes,
                in -> new Query(
                        in.uuid(),
                        in.list(start -> new RecordCalls.Position(start.int32(), start.int64())),
                        in.int64(),
                        in.bool(),
                        in.string(),
                        in.string(),
                        in.int32(),
                        in.int32(),
                        in.bool()));
    }
}
