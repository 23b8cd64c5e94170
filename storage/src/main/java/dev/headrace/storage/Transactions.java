package dev.headrace.storage;

import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.Standing.LastMarker;
import dev.headrace.storage.Standing.Open;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A log's open transactions and its producers' last markers. The log's lock guards it.
 *
 * <p>A marker is <i>settled</i> once it is acknowledged. Until then its transaction still holds the stable offset back,
 * and what the marker replaced is kept, so that a truncation can undo it without reading the log.
 */
final class Transactions {
    /** A marker that is not settled, and its producer's standing before it. */
    private record Unsettled(long producerId, long offset, Standing before) {}

    private final Map<Long, Open> open = new HashMap<>();

    /** The oldest comes first. */
    private final Map<Long, LastMarker> lastMarkers = new LinkedHashMap<>();

    private final Deque<Unsettled> unsettled = new ArrayDeque<>(0);

    /** The first offsets of the transactions that are open or whose marker is unsettled, with that marker's offset. */
    private final TreeMap<Long, Long> unstable = new TreeMap<>();

    private long settledOffset;

    Standing of(long producerId) {
        return open.isEmpty() && lastMarkers.isEmpty()
                ? Standing.NONE
                : new Standing(open.get(producerId), lastMarkers.get(producerId));
    }

    boolean isOpen(long producerId) {
        return !open.isEmpty() && open.containsKey(producerId);
    }

    int openCount() {
        return open.size();
    }

    Set<Long> producerIds() {
        var ids = new TreeSet<>(open.keySet());
        ids.addAll(lastMarkers.keySet());
        return ids;
    }

    /** The first offset of a transaction that has no marker below the high watermark, or else the high watermark. */
    long stableOffset(long highWatermark) {
        if (!unstable.isEmpty()) {
            for (Map.Entry<Long, Long> transaction : unstable.entrySet()) {
                if (transaction.getValue() >= highWatermark) {
                    return Math.min(transaction.getKey(), highWatermark);
                }
            }
        }
        return highWatermark;
    }

    /** The end of the last settled marker. A truncation to below it cannot be worked out from here. */
    long settledOffset() {
        return settledOffset;
    }

    /**
     * Returns the transaction that the batch aborts, if any.
     *
     * @param marker what the batch holds, if it is a control batch
     */
    @Nullable
    AbortedTransaction add(BatchHeader batch, @Nullable Marker marker, long nowMs) {
        if (marker != null) {
            return end(marker, batch, nowMs);
        }
        BatchHeader.Sequenced sequenced = batch.sequenced();
        // A batch that compaction has emptied may outlive its marker.
        if (sequenced != null && sequenced.transactional() && !batch.isEmpty() && !isOpen(sequenced.producerId())) {
            begin(sequenced.producerId(), new Open(sequenced.epoch(), batch.baseOffset()));
        }
        return null;
    }

    private void begin(long producerId, Open transaction) {
        open.put(producerId, transaction);
        unstable.put(transaction.firstOffset(), Long.MAX_VALUE);
    }

    private @Nullable AbortedTransaction end(Marker marker, BatchHeader batch, long nowMs) {
        long producerId = marker.producerId();
        Open ended = open.remove(producerId);
        LastMarker previous = lastMarkers.remove(producerId);
        await(new Unsettled(producerId, batch.baseOffset(), new Standing(ended, previous)));
        long earlierAbort =
                previous != null && previous.epoch() == marker.producerEpoch() ? previous.abortOffset() : -1;
        lastMarkers.put(
                producerId,
                new LastMarker(
                        marker.producerEpoch(),
                        marker.coordinatorEpoch(),
                        marker.commit() && ended != null && ended.epoch() < marker.producerEpoch(),
                        batch.baseOffset(),
                        marker.commit() ? earlierAbort : batch.baseOffset(),
                        batch.maxTimestamp(),
                        nowMs));
        if (lastMarkers.size() > Producers.MAX_PRODUCERS) {
            lastMarkers.keySet().stream().filter(id -> !isOpen(id)).findFirst().ifPresent(lastMarkers::remove);
        }
        return ended == null || marker.commit()
                ? null
                : new AbortedTransaction(producerId, ended.firstOffset(), batch.baseOffset());
    }

    private void await(Unsettled marker) {
        unsettled.add(marker);
        Open ended = marker.before().open();
        if (ended != null) {
            unstable.put(ended.firstOffset(), marker.offset());
        }
    }

    /** Says that all below the offset is acknowledged. */
    void settle(long committedOffset) {
        while (!unsettled.isEmpty() && unsettled.getFirst().offset() < committedOffset) {
            Unsettled marker = unsettled.removeFirst();
            Open ended = marker.before().open();
            if (ended != null) {
                unstable.remove(ended.firstOffset());
            }
            settledOffset = Math.max(settledOffset, marker.offset() + 1);
        }
    }

    /** Takes over from the transactions of the same log, which may have known more to be acknowledged. */
    void succeed(Transactions earlier, long committedOffset) {
        settledOffset = Math.max(settledOffset, earlier.settledOffset);
        settle(Math.max(committedOffset, settledOffset));
    }

    /** The offset must not be below {@link #settledOffset}. */
    void truncate(long endOffset) {
        while (!unsettled.isEmpty() && unsettled.getLast().offset() >= endOffset) {
            Unsettled marker = unsettled.removeLast();
            Standing before = marker.before();
            open.remove(marker.producerId());
            lastMarkers.remove(marker.producerId());
            if (before.open() != null) {
                begin(marker.producerId(), before.open());
            }
            if (before.lastMarker() != null) {
                lastMarkers.put(marker.producerId(), before.lastMarker());
            }
        }
        open.values().removeIf(transaction -> transaction.firstOffset() >= endOffset);
        unstable.tailMap(endOffset).clear();
    }

    /** Returns whether anything was forgotten. */
    boolean expire(long nowMs, long expiryMs) {
        return lastMarkers
                .entrySet()
                .removeIf(each -> nowMs - each.getValue().appendedMs() >= expiryMs && !isOpen(each.getKey()));
    }

    int encodedBytes() {
        int bytes = Long.BYTES + 2 * Integer.BYTES;
        for (Standing standing : standings().values()) {
            bytes += Long.BYTES + standing.encodedBytes();
        }
        for (Unsettled marker : unsettled) {
            bytes += 2 * Long.BYTES + marker.before().encodedBytes();
        }
        return bytes;
    }

    private Map<Long, Standing> standings() {
        var standings = new LinkedHashMap<Long, Standing>();
        lastMarkers.keySet().forEach(id -> standings.put(id, of(id)));
        // Sorted, so that equal states give equal bytes.
        open.keySet().stream().sorted().forEach(id -> standings.computeIfAbsent(id, this::of));
        return standings;
    }

    void writeTo(ByteBuffer target) {
        Map<Long, Standing> standings = standings();
        target.putLong(settledOffset).putInt(standings.size());
        standings.forEach((id, standing) -> standing.writeTo(target.putLong(id)));
        target.putInt(unsettled.size());
        for (Unsettled marker : unsettled) {
            marker.before().writeTo(target.putLong(marker.producerId()).putLong(marker.offset()));
        }
    }

    void readFrom(ByteBuffer source) {
        settledOffset = source.getLong();
        for (int count = source.getInt(); count > 0; count--) {
            long producerId = source.getLong();
            Standing standing = Standing.readFrom(source);
            if (standing.open() != null) {
                begin(producerId, standing.open());
            }
            if (standing.lastMarker() != null) {
                lastMarkers.put(producerId, standing.lastMarker());
            }
        }
        for (int count = source.getInt(); count > 0; count--) {
            await(new Unsettled(source.getLong(), source.getLong(), Standing.readFrom(source)));
        }
    }
}
