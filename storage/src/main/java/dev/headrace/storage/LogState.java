package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What is known of a log, most of which a checkpoint records. Recovery owns it, and then the log's lock guards it. */
final class LogState {
    final PartitionId id;
    Histories histories = new Histories();

    /** Each starts where the one before it ends, and holds at least one batch. Only the last may be unsealed. */
    final List<Segment> segments = new ArrayList<>();

    long startOffset;

    /** Where the segments end, or ended before they were deleted. */
    long writtenOffset;

    /** The high watermark, as last told. */
    long committedOffset;

    /** Below this offset no key occurs twice. */
    long compactedOffset;

    /** When the first of the tombstones that compaction has kept may go. */
    long tombstonesDueMs = Long.MAX_VALUE;

    @Nullable
    Damage damage;

    // The rest starts afresh with each run.

    final RecentBatches recent = new RecentBatches();

    /** Aborted transactions whose markers are queued, so that their segments have yet to hear of them. */
    private final Queue<AbortedTransaction> unlisted = new ArrayDeque<>(0);

    /** The compacted offset as the latest checkpoint has it. */
    long durablyCompactedOffset;

    /** Tombstones at or after this offset stay. */
    long tombstoneLimitOffset;

    /** The limit that the last compaction worked under. Until it rises, another would remove no more tombstones. */
    long triedTombstoneLimitOffset;

    /** Work that was planned before a truncation is void after it. */
    int truncations;

    LogState(PartitionId id) {
        this.id = id;
    }

    /** Takes note of a batch that is added at the end. */
    void note(BatchHeader batch, @Nullable Marker marker, long nowMs, long producerExpiryMs) {
        histories.add(batch, nowMs, producerExpiryMs);
        AbortedTransaction aborted = histories.transactions().add(batch, marker, nowMs);
        if (aborted != null) {
            unlisted.add(aborted);
        }
    }

    /** Gives the segments the aborted transactions whose markers have been written. */
    void listAborted() {
        while (!unlisted.isEmpty() && unlisted.element().markerOffset() < writtenOffset) {
            list(unlisted.remove());
        }
    }

    private void list(AbortedTransaction aborted) {
        for (int i = segmentsBelow(aborted.firstOffset());
                i < segments.size() && segments.get(i).start().offset() <= aborted.markerOffset();
                i++) {
            segments.get(i).aborts().add(aborted);
        }
    }

    /** Below it every transaction is decided, and known to its segments if it was aborted. It may precede the start. */
    long stableOffset(long highWatermark) {
        long offset = histories.transactions().stableOffset(highWatermark);
        if (!unlisted.isEmpty()) {
            for (AbortedTransaction aborted : unlisted) {
                offset = Math.min(offset, aborted.firstOffset());
            }
        }
        return offset;
    }

    /**
     * Brings the transactions in line with segments that have been truncated.
     *
     * @param replay those of the remaining batches, if settled markers are gone
     */
    void truncateTransactions(@Nullable TransactionReplay replay) {
        if (replay == null) {
            histories.transactions().truncate(writtenOffset);
            segments.forEach(segment -> segment.aborts().truncate(writtenOffset));
        } else {
            histories.replace(replay.transactions());
            segments.forEach(segment -> segment.aborts().replaceWith(List.of()));
            replay.aborted().forEach(this::list);
        }
    }

    /** The segment that takes appends, or null if the next append starts one. */
    @Nullable
    Segment active() {
        Segment last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
        return last == null || last.isSealed() ? null : last;
    }

    void sealActive() {
        Segment active = active();
        if (active != null) {
            active.seal();
        }
    }

    void addSegment(Segment segment) {
        sealActive();
        segments.add(segment);
    }

    /** The number of segments that end at or before the offset. */
    int segmentsBelow(long offset) {
        int low = 0;
        for (int high = segments.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (segments.get(middle).end().offset() <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Takes segments out of the log, and returns them. */
    List<Segment> retire(int from, int to) {
        List<Segment> range = segments.subList(from, to);
        List<Segment> retired = List.copyOf(range);
        range.clear();
        retired.forEach(Segment::retire);
        return retired;
    }

    long sizeBytes() {
        long bytes = 0;
        for (Segment segment : segments) {
            bytes += segment.sizeBytes();
        }
        return bytes;
    }

    List<Segment.Flush> pendingFlushes() {
        return segments.stream()
                .map(Segment::pendingFlush)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The histories are passed in because they run ahead of the segments, by the batches that are queued. */
    byte[] encode(byte[] historiesAsWritten) {
        byte[] damageText = damage == null ? new byte[0] : damage.description().getBytes(StandardCharsets.UTF_8);
        ByteBuffer target = ByteBuffer.allocate(76
                + damageText.length
                + segments.stream().mapToInt(Segment::encodedBytes).sum()
                + historiesAsWritten.length);
        SegmentHeader.putLogId(target, id);
        target.putLong(Math.min(startOffset, writtenOffset)).putLong(writtenOffset);
        target.putLong(Math.min(committedOffset, writtenOffset));
        target.putLong(compactedOffset).putLong(tombstonesDueMs);
        target.putLong(damage == null ? 0 : damage.segmentId())
                .putInt(damageText.length)
                .put(damageText);
        target.putInt(segments.size());
        segments.forEach(segment -> segment.writeTo(target));
        return target.put(historiesAsWritten).array();
    }

    /** @throws IllegalArgumentException or {@link java.nio.BufferUnderflowException} if it describes no possible log */
    static LogState decode(ByteBuffer source, Layout layout) {
        var state = new LogState(SegmentHeader.getLogId(source));
        state.startOffset = source.getLong();
        state.writtenOffset = source.getLong();
        if (state.startOffset < 0 || state.startOffset > state.writtenOffset) {
            throw new IllegalArgumentException("The log starts outside its offsets");
        }
        state.committedOffset = source.getLong();
        state.compactedOffset = source.getLong();
        state.durablyCompactedOffset = state.compactedOffset;
        state.tombstonesDueMs = source.getLong();
        long damagedSegment = source.getLong();
        byte[] damageText = FileFormat.getSized(source);
        if (damageText.length > 0) {
            state.damage = new Damage(new String(damageText, StandardCharsets.UTF_8), damagedSegment);
        }
        for (int count = source.getInt(); count > 0; count--) {
            Segment segment = Segment.readFrom(source, layout);
            if (!segment.header().log().equals(state.id)) {
                throw new IllegalArgumentException("The log has a segment of another");
            }
            state.segments.add(segment);
        }
        state.histories.readFrom(source);
        // The histories were taken a moment before the rest.
        state.histories.transactions().settle(state.committedOffset);
        return state;
    }
}
