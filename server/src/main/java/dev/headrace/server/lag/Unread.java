package dev.headrace.server.lag;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.protocol.Batch;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import dev.headrace.server.filter.Budget;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.filter.ViewPartition;
import dev.headrace.server.filter.ViewTimes;
import dev.headrace.server.lag.LagLookup.Position;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TimestampMatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Measures lag in the partitions that this node leads. It blocks, and the lag thread owns it. */
final class Unread {
    private static final int STEP_BYTES = 4096;

    /** A longer run of markers and emptied batches leaves the age unknown. */
    private static final int MAX_STEPS = 64;

    private static final int MAX_REMEMBERED = 20_000;

    private final Replicas replicas;
    private final Filters filters;

    /** The timestamp of the first record from each position on, so that a group which stands still costs no read. */
    private final Map<Position, Long> timestampsMs = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Position, Long> eldest) {
            return size() > MAX_REMEMBERED;
        }
    };

    Unread(Replicas replicas, Filters filters) {
        this.replicas = replicas;
        this.filters = filters;
    }

    /** @param mayRead false to tell only what is known without reading records */
    Lag after(Position committed, boolean mayRead) throws IOException {
        PartitionId partition = committed.partition();
        ClusterImage image = replicas.image();
        PartitionLeader leader = replicas.leader(image.storedIn(partition));
        if (leader == null || !leader.knowsEnd()) {
            return Lag.UNMEASURED;
        }
        leader.checkServing();
        // What retention has removed can no longer be read, so it is not lag.
        long start = Math.max(committed.offset(), leader.startOffset());
        long end = leader.highWatermark();
        if (start >= end) {
            return Lag.NONE;
        }
        var replica = ReadableReplica.of(leader);
        View view = image.views().find(partition.topicId());
        if (view != null) {
            return mayRead ? inView(filters.open(view, replica, false), start, end) : Lag.UNMEASURED;
        }
        var first = new Position(partition, start);
        Long remembered = timestampsMs.get(first);
        if (remembered != null) {
            return new Lag(end - start, ageMs(remembered));
        }
        return new Lag(end - start, mayRead ? readAgeMs(replica, first, end) : Lag.UNKNOWN);
    }

    /** A reader of transactions stops before the last marker, which must not count as a record that grows old. */
    private long readAgeMs(ReadableReplica replica, Position first, long end) throws IOException {
        long offset = first.offset();
        for (int step = 0; step < MAX_STEPS && offset < end; step++) {
            ByteBuffer copy;
            try (LogSlice slice = replica.read(new ReadRange(offset, end, STEP_BYTES, true))) {
                if (slice.sizeBytes() == 0) {
                    return 0;
                }
                copy = ByteBuffer.allocate(slice.sizeBytes());
                slice.copyTo(copy);
                offset = slice.endOffset();
            }
            Long timestampMs = firstTimestampMs(Unpooled.wrappedBuffer(copy.array()), first.offset());
            if (timestampMs != null) {
                timestampsMs.put(first, timestampMs);
                return ageMs(timestampMs);
            }
        }
        return offset < end ? Lag.UNKNOWN : 0;
    }

    private static @Nullable Long firstTimestampMs(ByteBuf batches, long fromOffset) throws IOException {
        try (var record = new RecordCursor()) {
            for (int at = 0; at < batches.writerIndex(); at += Batch.sizeBytes(batches, at)) {
                if (Batch.isControl(batches, at)) {
                    continue;
                }
                for (record.open(batches, at); record.next(); ) {
                    if (record.offset() >= fromOffset) {
                        return record.timestampMs();
                    }
                }
            }
        }
        return null;
    }

    /** A search that finds no match within its budget is remembered, and the next goes on from there. */
    private Lag inView(ViewPartition view, long start, long end) throws IOException {
        var forward = new ViewTimes(view, start, end, filters.budgetOfFetch().share());
        Optional<TimestampMatch> first = forward.first();
        if (first.isEmpty()) {
            return forward.ranOutOfBudget() ? Lag.UNMEASURED : Lag.NONE;
        }
        return new Lag(
                endOfMatches(view, first.get().offset(), end) - start,
                ageMs(first.get().timestampMs()));
    }

    /** The offset after the last match, or the log's end if that match is too costly to find. */
    private long endOfMatches(ViewPartition view, long firstMatch, long end) throws IOException {
        Budget budget = filters.budgetOfFetch().share();
        long from = end;
        for (long span = 16; from > firstMatch; span *= 2) {
            from = Math.max(firstMatch, end - span);
            var window = new ViewTimes(view, from, end, budget);
            Optional<TimestampMatch> last = window.last();
            if (window.ranOutOfBudget()) {
                break;
            }
            if (last.isPresent()) {
                return last.get().offset() + 1;
            }
        }
        return end;
    }

    private static long ageMs(long timestampMs) {
        return timestampMs < 0 ? 0 : Math.max(0, System.currentTimeMillis() - timestampMs);
    }
}
