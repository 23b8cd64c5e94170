package dev.headrace.replication;

import dev.headrace.cluster.PartitionState;
import dev.headrace.replication.wire.Note;
import org.jspecify.annotations.Nullable;

/** What a leader knows of one other replica, across the streams that it opens to it. The replication loop owns it. */
final class Follower {
    /** After a follower has said that it cannot go on. */
    private static final int TICKS_BEFORE_ASKING_AGAIN = 10;

    private static final Note.Ack NOTHING = new Note.Ack(0, -1, -1, -1, 0, -1);

    private final int nodeId;
    private final int sinceEpoch;
    private final PeerFeed feed;
    private final Lag lag = new Lag();
    private @Nullable Stream stream;
    private int pauseTicks;
    private boolean unfit;
    private boolean joining;
    private boolean firstOffsetJudged;
    private boolean everAnswered;

    Follower(int nodeId, PartitionState state, PeerFeed feed) {
        // One that is in sync has already seen itself added, and may follow while it is cut off from the metadata.
        this.sinceEpoch = state.inSync().contains(nodeId) ? 0 : state.partitionEpoch();
        this.nodeId = nodeId;
        this.feed = feed;
    }

    int nodeId() {
        return nodeId;
    }

    @Nullable
    Stream stream() {
        return stream;
    }

    Lag lag() {
        return lag;
    }

    /** What an ended stream acknowledged no longer counts: the follower may have restarted or been emptied since. */
    Note.Ack ack() {
        return stream == null || stream.hasEnded() ? NOTHING : stream.ack();
    }

    long storedOffset() {
        return stream == null || stream.hasEnded() ? -1 : stream.storedOffset();
    }

    /** Whether it has refused its stream, or turned out to lack acknowledged records, since it was last outside. */
    boolean isUnfit() {
        return unfit;
    }

    /**
     * Whether the leader waits for it although it is not yet proposed. Without that, the slowest of the replicas could
     * trail the high watermark for ever under a steady load.
     */
    boolean isJoining() {
        return joining;
    }

    /** Opens a stream if there is none and one is due. */
    void connect(PartitionLeader leader, PartitionState state, boolean proposed, Runnable onProgress) {
        if (stream != null && stream.hasEnded()) {
            unfit |= stream.wasRefused();
            pauseTicks = stream.wasRefused() ? TICKS_BEFORE_ASKING_AGAIN : stream.firstOffset() < 0 ? 0 : 1;
            stream = null;
        }
        if (stream == null && pauseTicks == 0) {
            stream = feed.open(leader, onProgress);
            firstOffsetJudged = false;
            if (stream != null) {
                boolean outsider = !state.isCandidate(nodeId) && !proposed;
                boolean newcomer = !everAnswered && state.assignment().adding().contains(nodeId);
                stream.begin(
                        new Note.Seat(sinceEpoch, outsider, newcomer), state.isInSyncAndVerified(nodeId) && !unfit);
            }
        }
    }

    void judge(boolean inSync, boolean alive, long highWatermark, int lagTicks) {
        if (stream != null && !firstOffsetJudged && stream.firstOffset() >= 0) {
            firstOffsetJudged = true;
            everAnswered = true;
            unfit |= stream.firstOffset() < highWatermark;
        }
        unfit &= inSync;
        boolean wasJoining = joining;
        joining = !inSync && alive && stream != null && stream.isLiveAndWhole() && !lag.isBehindFor(lagTicks);
        if (joining && !wasJoining) {
            lag.reset();
        }
    }

    long progress(PartitionLeader leader) {
        return leader.progressOf(storedOffset(), ack().syncedOffset());
    }

    void tick(PartitionLeader leader, long endOffset) {
        lag.tick(progress(leader), endOffset);
        pauseTicks = Math.max(0, pauseTicks - 1);
    }

    boolean isPaused() {
        return pauseTicks > 0;
    }

    void close(Runnable onProgress) {
        feed.stopWaiting(onProgress);
        if (stream != null) {
            stream.end();
        }
    }
}
