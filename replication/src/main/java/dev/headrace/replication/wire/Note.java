package dev.headrace.replication.wire;

import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.EpochHistory;
import io.netty.buffer.ByteBuf;

/**
 * One thing said about one stream. A stream feeds one replica, under one leader epoch, over one link, and whatever
 * belongs to it ends with it. A leader numbers its streams in ascending order.
 */
public sealed interface Note {
    long stream();

    /**
     * Opens a stream. The follower cuts its log back to what the two share, and answers {@link Ready}.
     */
    record Begin(long stream, PartitionId partition, int leaderEpoch, Seat seat, Extent log) implements Note {}

    /**
     * The follower's place among the replicas, as the leader sees it.
     *
     * @param sinceEpoch the partition epoch that the follower must have seen, lest it drop the replica after filling it
     * @param outsider it may not lead and is not proposed, so it may discard its log
     * @param newcomer it is being added, and this leader has yet to hear from it
     */
    record Seat(int sinceEpoch, boolean outsider, boolean newcomer) {}

    /** The leader's log, its own epoch included. */
    record Extent(long startOffset, long endOffset, EpochHistory epochs) {}

    /** Whole batches that follow the last ones. Whoever holds the note releases them. */
    record Records(long stream, long highWatermark, ByteBuf batches) implements Note {}

    /** The leader's epochs and producers as of the offset that the follower has now reached; released likewise. */
    record Histories(long stream, long endOffset, ByteBuf encoded) implements Note {}

    /**
     * What the follower may commit, must delete, and may drop the tombstones below. A start beyond the follower's end
     * moves that too, and is not within one of this leader's batches.
     */
    record Marks(long stream, long highWatermark, long startOffset, long compactedEverywhere) implements Note {}

    /** The follower's log ends here. {@code incarnation} names the run of its process. */
    record Ready(long stream, long incarnation, long endOffset) implements Note {}

    /**
     * All that the follower has done so far.
     *
     * @param startOffset its durable start
     * @param historiesOffset that of the last {@link Histories} that are durable, or -1
     */
    record Ack(
            long stream,
            long writtenOffset,
            long syncedOffset,
            long startOffset,
            long compactedOffset,
            long historiesOffset)
            implements Note {}

    /**
     * What a follower in a rack can do for consumers. It is sent when it changes.
     *
     * @param startOffset the first offset that it serves, or {@link #NOTHING}
     * @param hasReaders it wants each high watermark at once
     */
    record Offer(long stream, long startOffset, boolean hasReaders) implements Note {
        public static final long NOTHING = Long.MAX_VALUE;
    }

    /** The follower cannot go on, as when its log is damaged or its disk full. The leader tries again later. */
    record Stop(long stream) implements Note {}
}
