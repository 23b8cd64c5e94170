package dev.headrace.replication;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.replication.wire.Note;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The replicated side of one leadership: feeds the followers, tells the leader how far they are, and proposes changes
 * of the in-sync set. The replication loop owns it. Every event just has {@link #step} look again.
 */
final class Leading implements Ticker.Busy {
    private static final int TICKS_BEFORE_PROPOSING_AGAIN = 10;

    private final PartitionLeader leader;
    private final Surroundings around;
    private final Proposer proposer;
    private final List<Follower> followers = new ArrayList<>();
    private final IntFunction<PeerFeed> feeds;
    private final Farewell farewell;
    private final Lag ownLag = new Lag();
    private final Runnable wake;
    private PartitionState state;

    /** Its outcome is unknown until the image shows that it has been applied, or can no longer be. */
    private ChangeInSync.@Nullable Change proposal;

    private int ticksSinceProposal;
    private int ticksSinceHandOver = TICKS_BEFORE_PROPOSING_AGAIN;
    private boolean closed;

    Leading(
            PartitionLeader leader,
            PartitionState state,
            Surroundings around,
            Proposer proposer,
            IntFunction<PeerFeed> feeds) {
        this.leader = leader;
        this.state = state;
        this.around = around;
        this.proposer = proposer;
        this.wake = around.mailbox().coalesced(this::step);
        this.feeds = feeds;
        this.farewell = new Farewell(leader);
        seatFollowers(state);
        leader.pushTo(batch -> around.mailbox().leave(() -> push(batch)));
    }

    PartitionLeader leader() {
        return leader;
    }

    List<Follower> followers() {
        return followers;
    }

    /** Any thread may run it. */
    Runnable wake() {
        return wake;
    }

    private void push(ByteBuf batch) {
        for (Follower follower : followers) {
            Stream stream = follower.stream();
            if (stream != null) {
                stream.appended(batch);
            }
        }
        batch.release();
        // The log may never report, if its disk has stalled.
        around.ticker().add(this);
    }

    /** {@code next} is from the image that the surroundings now have. */
    void update(PartitionState next) {
        if (next.partitionEpoch() != state.partitionEpoch()) {
            seatFollowers(next);
        }
        state = next;
        if (proposal != null
                && (next.partitionEpoch() > proposal.partitionEpoch() || vouchesForAnEndedEpoch(proposal))) {
            proposal = null;
        }
        step();
    }

    private void seatFollowers(PartitionState next) {
        // In the states that a snapshot skipped, a replica may have been dropped, emptied and added again.
        boolean skipped = next.partitionEpoch() > state.partitionEpoch() + 1;
        List<Integer> staying = skipped ? next.inSync() : next.replicas();
        for (Follower follower : List.copyOf(followers)) {
            if (!staying.contains(follower.nodeId())) {
                followers.remove(follower);
                follower.close(wake);
            }
        }
        for (int node : next.replicas()) {
            if (node != around.nodeId() && followers.stream().noneMatch(known -> known.nodeId() == node)) {
                followers.add(new Follower(node, next, feeds.apply(node)));
            }
        }
    }

    private boolean vouchesForAnEndedEpoch(ChangeInSync.Change change) {
        return change.vouched().stream()
                .anyMatch(vouched -> around.node(vouched.nodeId()).epoch() != vouched.epoch());
    }

    private void step() {
        if (closed || leader.hasEnded()) {
            close();
            return;
        }
        for (Follower follower : followers) {
            int node = follower.nodeId();
            boolean inSync = state.inSync().contains(node);
            follower.connect(leader, state, isProposed(node), wake);
            Stream stream = follower.stream();
            if (stream != null) {
                stream.step(isAwaited(follower));
            }
            follower.judge(inSync, isAlive(node), leader.highWatermark(), around.lagTicks());
        }
        // Before anything is proposed, so that the high watermark cannot pass a replica that is being vouched for.
        leader.followersAt(replicated());
        boolean untold = tellMarks(false);
        if (proposal == null) {
            proposeIfDue();
        }
        if (untold || isWaiting()) {
            around.ticker().add(this);
        }
    }

    private boolean isAlive(int node) {
        return around.node(node).isAlive();
    }

    private boolean isProposed(int node) {
        return proposal != null && proposal.inSync().contains(node);
    }

    /** One that is leaving counts until that is committed; one that is proposed counts from then on. */
    private boolean isAwaited(Follower follower) {
        return state.inSync().contains(follower.nodeId()) || isProposed(follower.nodeId()) || follower.isJoining();
    }

    private Replicated replicated() {
        long written = Long.MAX_VALUE;
        long synced = Long.MAX_VALUE;
        long start = Long.MAX_VALUE;
        for (Follower follower : followers) {
            if (isAwaited(follower)) {
                Note.Ack ack = follower.ack();
                written = Math.min(written, ack.writtenOffset());
                synced = Math.min(synced, ack.syncedOffset());
                start = Math.min(start, ack.startOffset());
            }
        }
        return new Replicated(written, synced, start, state.inSync().size() >= state.minInSync());
    }

    /** A tombstone may go once no replica, in sync or not, still has the records that it deletes. */
    private boolean tellMarks(boolean anyChange) {
        long compacted = leader.log().compactedOffset();
        for (Follower follower : followers) {
            compacted = Math.min(compacted, follower.ack().compactedOffset());
        }
        if (compacted > 0) {
            leader.log().allowTombstoneRemovalBelow(compacted);
        }
        boolean untold = false;
        for (Follower follower : followers) {
            Stream stream = follower.stream();
            untold |= stream != null && stream.tellMarks(compacted, anyChange);
        }
        return untold;
    }

    private void proposeIfDue() {
        boolean due = changeIsDue();
        ChangeInSync.Change change = (due || mayBeMovedAway()) && !shouldHandOver() ? nextChange() : null;
        if (change != null && isOutgoing() && change.endsLeadershipIn(around.image())) {
            due = hasPassedOnEverything(change.inSync());
        } else {
            farewell.callOff();
        }
        if (change != null && due) {
            proposal = change;
            ticksSinceProposal = 0;
            proposer.changeInSync(change);
        }
    }

    private boolean isOutgoing() {
        return !state.intendedReplicas().contains(around.nodeId());
    }

    /** A cheap test that spares a long copy the exact one. */
    private boolean mayBeMovedAway() {
        return isOutgoing()
                && state.assignment().adding().stream()
                        .allMatch(node -> state.inSync().contains(node)
                                || !state.intendedReplicas().contains(node));
    }

    /** A coordinator answers only for what every member has, and would take held appends for the end of its term. */
    private boolean hasPassedOnEverything(List<Integer> inSync) {
        if (leader.policy().internal()) {
            return true;
        }
        if (!farewell.hold()) {
            return false;
        }
        long endOffset = leader.endOffset();
        return ownStoredOffset() >= endOffset
                && followers.stream()
                        .allMatch(follower ->
                                !inSync.contains(follower.nodeId()) || follower.storedOffset() >= endOffset);
    }

    private ChangeInSync.Change nextChange() {
        List<Integer> inSync = new ArrayList<>(state.inSync());
        List<NodeEpoch> vouched = new ArrayList<>();
        for (Follower follower : followers) {
            Integer node = follower.nodeId();
            if (mustLeave(follower)) {
                inSync.remove(node);
            } else if (needsVouching(follower) && holdsEverything(follower)) {
                vouched.add(new NodeEpoch(node, around.node(node).epoch()));
                if (!inSync.contains(node)) {
                    inSync.add(node);
                }
            }
        }
        return new ChangeInSync.Change(leader.id(), leader.epoch(), state.partitionEpoch(), inSync, vouched);
    }

    private boolean changeIsDue() {
        for (Follower follower : followers) {
            if (mustLeave(follower) || (needsVouching(follower) && holdsEverything(follower))) {
                return true;
            }
        }
        return false;
    }

    private boolean mustLeave(Follower follower) {
        return state.inSync().contains(follower.nodeId())
                && (follower.isUnfit() || follower.lag().isBehindFor(around.lagTicks()));
    }

    private boolean needsVouching(Follower follower) {
        int node = follower.nodeId();
        return follower.isJoining()
                || (state.inSync().contains(node) && state.unverified().contains(node));
    }

    private boolean holdsEverything(Follower follower) {
        Stream stream = follower.stream();
        ClusterNode node = around.node(follower.nodeId());
        return stream != null
                && stream.isLiveAndWhole()
                && stream.ack().syncedOffset() >= leader.promisedSyncedOffset()
                && node.isAlive()
                && node.incarnation() == stream.incarnation()
                && stream.storedOffset() >= leader.highWatermark()
                && stream.storedOffset() >= leader.epochStartOffset()
                && stream.ack().startOffset() >= leader.startOffset();
    }

    /** Whether this node is the obstacle: its disk has stalled, or it alone cannot reach enough replicas. */
    private boolean shouldHandOver() {
        int alive = 0;
        int answering = 1;
        boolean successor = false;
        for (Follower follower : followers) {
            int node = follower.nodeId();
            boolean stillCopying =
                    !state.isCandidate(node) && state.assignment().adding().contains(node);
            if (isAlive(node) && !stillCopying) {
                alive++;
                answering += follower.lag().isStuckFor(around.lagTicks()) ? 0 : 1;
                successor |= !follower.isUnfit() && state.isCandidate(node);
            }
        }
        boolean cutOff = answering < state.minInSync() && alive >= state.minInSync();
        return successor && (cutOff || ownLag.isStuckFor(around.lagTicks()));
    }

    private long ownStoredOffset() {
        return leader.policy().log().syncAppends()
                ? leader.log().syncedOffset()
                : leader.log().writtenOffset();
    }

    private long ownProgress() {
        return leader.progressOf(ownStoredOffset(), leader.log().syncedOffset());
    }

    private boolean isWaiting() {
        long endOffset = leader.endOffset();
        boolean waiting = proposal != null || farewell.isUnderWay() || ownProgress() < endOffset;
        for (Follower follower : followers) {
            boolean counts = isAwaited(follower) || isAlive(follower.nodeId());
            waiting |= follower.isPaused() || (counts && follower.progress(leader) < endOffset);
        }
        return waiting;
    }

    @Override
    public boolean tick() {
        if (closed) {
            return false;
        }
        long endOffset = leader.endOffset();
        ownLag.tick(ownProgress(), endOffset);
        farewell.tick();
        for (Follower follower : followers) {
            follower.tick(leader, endOffset);
            if (!isAlive(follower.nodeId()) && !isAwaited(follower)) {
                follower.lag().reset();
            }
        }
        if (proposal != null && ++ticksSinceProposal >= TICKS_BEFORE_PROPOSING_AGAIN) {
            ticksSinceProposal = 0;
            proposer.changeInSync(proposal);
        }
        ticksSinceHandOver = Math.min(ticksSinceHandOver + 1, TICKS_BEFORE_PROPOSING_AGAIN);
        if (ticksSinceHandOver == TICKS_BEFORE_PROPOSING_AGAIN && shouldHandOver()) {
            ticksSinceHandOver = 0;
            proposer.handOver(leader.id(), state);
        }
        step();
        if (!closed) {
            tellMarks(true);
        }
        return false;
    }

    void close() {
        if (!closed) {
            closed = true;
            leader.pushTo(null);
            farewell.callOff();
            followers.forEach(follower -> follower.close(wake));
        }
    }
}
