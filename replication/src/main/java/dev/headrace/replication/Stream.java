package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.replication.wire.Note;
import dev.headrace.storage.EpochHistory;
import dev.headrace.storage.Log;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The leader's end of one stream to one follower. The replication loop owns it.
 *
 * <p>It first sends what the follower lacks from the segments. Those always trail the queue of appends, so once it is
 * close it fixes a <i>seam</i>: batches from there on are kept as they come, and sent when the reads have reached it.
 * From then on it is live, and a batch goes out as the leader's own write starts.
 */
final class Stream {
    private enum Phase {
        BEGUN,
        CATCHING_UP,
        LIVE,
        ENDED
    }

    private record Sent(long endOffset, int bytes, boolean fromSegments) {}

    private final long id;
    private final PartitionLeader leader;
    private final PeerFeed feed;
    private final Runnable onProgress;
    private final Queue<Sent> unacknowledged = new ArrayDeque<>(1);
    private final Queue<ByteBuf> pastSeam = new ArrayDeque<>(1);
    private Phase phase = Phase.BEGUN;
    private long nextOffset;
    private PartitionLeader.@Nullable Cut seam;
    private boolean reading;
    private boolean urgent;
    private boolean refused;
    private boolean hasReaders;
    private long incarnation = -1;
    private long firstOffset;

    /** Compaction and retention leave gaps, from which a follower cannot work out the epochs and producers. */
    private boolean mayHaveGaps;

    private long historiesOffset = -1;
    private Note.Ack ack;
    private Note.Marks told;

    Stream(long id, PartitionLeader leader, PeerFeed feed, Runnable onProgress) {
        this.id = id;
        this.leader = leader;
        this.feed = feed;
        this.onProgress = onProgress;
        this.ack = new Note.Ack(id, -1, -1, -1, 0, -1);
        this.told = new Note.Marks(id, 0, 0, 0);
    }

    /** {@code trusted} says that the follower is in sync and has lost nothing. */
    void begin(Note.Seat seat, boolean trusted) {
        mayHaveGaps = !trusted;
        var extent = new Note.Extent(leader.startOffset(), leader.endOffset(), new EpochHistory(leader.epochStarts()));
        feed.ask(new Note.Begin(id, leader.id(), leader.epoch(), seat, extent));
    }

    long id() {
        return id;
    }

    boolean hasEnded() {
        return phase == Phase.ENDED;
    }

    /** Whether the follower ended it, saying that it cannot go on. */
    boolean wasRefused() {
        return refused;
    }

    /** Whether producers may be waiting for this follower, in which case it is not throttled. */
    boolean isUrgent() {
        return urgent;
    }

    long incarnation() {
        return incarnation;
    }

    /** Where the follower's log ended when the stream began, or -1 before that is known. */
    long firstOffset() {
        return phase == Phase.BEGUN || incarnation < 0 ? -1 : firstOffset;
    }

    Note.Ack ack() {
        return ack;
    }

    long storedOffset() {
        return leader.policy().log().syncAppends() ? ack.syncedOffset() : ack.writtenOffset();
    }

    /** Whether the follower gets each batch as it comes, and durably has the epochs and producers of all before. */
    boolean isLiveAndWhole() {
        return phase == Phase.LIVE && ack.historiesOffset() == historiesOffset;
    }

    void received(Note note) {
        if (note instanceof Note.Ack next) {
            ack = next;
        } else if (note instanceof Note.Offer offer) {
            hasReaders = offer.hasReaders();
            leader.offered(feed.peerId(), offer.startOffset());
        } else if (note instanceof Note.Ready ready && phase == Phase.BEGUN) {
            phase = Phase.CATCHING_UP;
            incarnation = ready.incarnation();
            nextOffset = ready.endOffset();
            firstOffset = ready.endOffset();
        } else {
            refused = true;
            end();
        }
        onProgress.run();
    }

    /** Does whatever the state of the log and the follower now allows. */
    void step(boolean awaited) {
        urgent = awaited;
        while (!unacknowledged.isEmpty() && unacknowledged.element().endOffset() <= storedOffset()) {
            settle(unacknowledged.remove());
        }
        if (phase != Phase.CATCHING_UP || reading) {
            return;
        }
        Log log = leader.log();
        if (seam == null && (nextOffset >= log.writtenOffset() || (awaited && !feed.isHalfFull()))) {
            fixSeam();
        }
        PartitionLeader.Cut cut = seam;
        if (cut != null && nextOffset == cut.endOffset()) {
            goLive(cut);
        } else if (nextOffset < log.writtenOffset()) {
            reading = true;
            feed.wantsToRead(this);
        }
    }

    private void fixSeam() {
        dropSeam();
        seam = leader.cut(mayHaveGaps || nextOffset < leader.highWatermark());
    }

    private void dropSeam() {
        seam = null;
        while (!pastSeam.isEmpty()) {
            ByteBuf batch = pastSeam.remove();
            feed.release(batch.readableBytes(), false);
            batch.release();
        }
    }

    private void goLive(PartitionLeader.Cut cut) {
        byte[] histories = cut.histories();
        if (histories != null) {
            historiesOffset = cut.endOffset();
            mayHaveGaps = false;
            feed.ask(new Note.Histories(id, historiesOffset, Unpooled.wrappedBuffer(histories)));
        } else if (mayHaveGaps) {
            fixSeam();
            onProgress.run();
            return;
        }
        phase = Phase.LIVE;
        seam = null;
        while (!pastSeam.isEmpty()) {
            ByteBuf batch = pastSeam.remove();
            send(batch, Batch.endOffset(batch, 0), false);
        }
    }

    /** Takes note of a batch that the leader has just appended, and retains it if it needs it. */
    void appended(ByteBuf batch) {
        PartitionLeader.Cut cut = seam;
        long from = phase == Phase.LIVE ? nextOffset : cut == null ? Long.MAX_VALUE : cut.endOffset();
        if (Batch.baseOffset(batch, 0) < from) {
            if (phase == Phase.CATCHING_UP && !urgent) {
                feed.fellBehindBy(batch.readableBytes());
            }
            return;
        }
        if (!feed.reserve(batch.readableBytes())) {
            // The follower is too slow to keep batches in memory for. It gets them from the segments.
            phase = Phase.CATCHING_UP;
            dropSeam();
            onProgress.run();
        } else if (phase == Phase.LIVE) {
            send(batch.retainedSlice(), Batch.endOffset(batch, 0), false);
        } else {
            pastSeam.add(batch.retainedSlice());
        }
    }

    private void send(ByteBuf batches, long endOffset, boolean fromSegments) {
        nextOffset = endOffset;
        unacknowledged.add(new Sent(endOffset, batches.readableBytes(), fromSegments));
        feed.ask(new Note.Records(id, leader.highWatermark(), batches));
    }

    private void settle(Sent sent) {
        feed.release(sent.bytes(), sent.fromSegments());
    }

    /** What to read next, now that it is this stream's turn. */
    SegmentRead nextRead() {
        Log log = leader.log();
        long limit = seam == null ? log.writtenOffset() : Math.min(seam.endOffset(), log.writtenOffset());
        return new SegmentRead(log, Math.max(nextOffset, log.startOffset()), limit);
    }

    /** Takes over the chunk, whose bytes the feed has reserved. Null means that there was nothing to read. */
    void readFinished(SegmentRead read, SegmentRead.@Nullable Chunk chunk) {
        reading = false;
        if (chunk == null) {
            // The start has passed the follower's end, or the log has failed. A new stream sorts out either.
            end();
        } else if (phase != Phase.CATCHING_UP) {
            feed.release(chunk.batches().readableBytes(), true);
            chunk.batches().release();
        } else {
            mayHaveGaps |= nextOffset < leader.highWatermark();
            skipFollowerTo(Math.min(read.offset(), Batch.baseOffset(chunk.batches(), 0)));
            send(chunk.batches(), chunk.endOffset(), true);
            if (seam == null && nextOffset >= read.limitOffset()) {
                fixSeam();
            }
        }
        onProgress.run();
    }

    /** If the start has passed the follower's end, it must hear so before it gets what lies beyond the gap. */
    private void skipFollowerTo(long offset) {
        if (offset > nextOffset) {
            mayHaveGaps = true;
            told = new Note.Marks(id, leader.highWatermark(), offset, told.compactedEverywhere());
            feed.tell(told);
        }
    }

    /**
     * Tells the follower of marks that have moved, and returns whether one is still untold. The high watermark mostly
     * rides on records, so by itself it is sent only when {@code anyChange} is set, or consumers wait for it there.
     */
    boolean tellMarks(long compactedEverywhere, boolean anyChange) {
        if (phase == Phase.BEGUN || phase == Phase.ENDED) {
            return false;
        }
        long start = Math.min(leader.startOffset(), nextOffset);
        long highWatermark = leader.highWatermark();
        boolean pressing = start != told.startOffset() || compactedEverywhere != told.compactedEverywhere();
        if (pressing || ((anyChange || hasReaders) && highWatermark != told.highWatermark())) {
            told = new Note.Marks(id, highWatermark, start, compactedEverywhere);
            feed.tell(told);
        }
        return highWatermark != told.highWatermark();
    }

    void end() {
        if (phase != Phase.ENDED) {
            phase = Phase.ENDED;
            dropSeam();
            unacknowledged.forEach(this::settle);
            unacknowledged.clear();
            leader.offered(feed.peerId(), Note.Offer.NOTHING);
            feed.forget(this);
            onProgress.run();
        }
    }
}
