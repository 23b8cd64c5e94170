package dev.headrace.replication;

import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of one partition. Its monitor makes sure that only the holder of the current leader epoch changes
 * the log: the leader here, or the stream from the leader elsewhere.
 */
final class Replica {
    /** What a replica tells its node. */
    interface Events {
        /** On any thread. */
        void logChanged(Replica replica);

        /** On the replication loop. A leadership may have been waiting for it. */
        void truncationEnded(Replica replica, boolean beganToLead);
    }

    private final PartitionId id;
    private final int nodeId;
    private final LogStore store;
    private final Events events;
    private volatile Log log;
    private volatile PartitionState state;
    private volatile PartitionPolicy policy;
    private volatile @Nullable PartitionLeader leader;
    private volatile @Nullable FollowerReads reads;
    private volatile Runnable roleListener = () -> {};
    private int truncations;
    private boolean retired;
    private volatile boolean mayHaveLapsed;

    Replica(PartitionId id, int nodeId, PartitionState state, PartitionPolicy policy, LogStore store, Events events) {
        this.id = id;
        this.nodeId = nodeId;
        this.state = state;
        this.policy = policy;
        this.store = store;
        this.events = events;
        this.log = store.open(id, policy.log());
        this.mayHaveLapsed = log.endOffset() > 0;
        log.onChange(this::logChanged);
    }

    PartitionId id() {
        return id;
    }

    Log log() {
        return log;
    }

    PartitionState state() {
        return state;
    }

    PartitionPolicy policy() {
        return policy;
    }

    @Nullable
    PartitionLeader leader() {
        return leader;
    }

    /** Null unless consumers may read this copy as a follower's now. */
    @Nullable
    ReadableReplica readAsFollower() {
        FollowerReads current = reads;
        return current != null && current.admit() ? current : null;
    }

    void readThrough(@Nullable FollowerReads next) {
        reads = next;
    }

    /** Whether, for all that this node has seen, the log may be from before a time when it was not a replica. */
    boolean mayHaveLapsed() {
        return mayHaveLapsed;
    }

    synchronized boolean isRetired() {
        return retired;
    }

    /** Sets who in replication hears, on a storage thread, that the log has changed. */
    void onLogChange(Runnable listener) {
        roleListener = listener;
    }

    private void logChanged() {
        PartitionLeader current = leader;
        if (current != null) {
            current.refresh();
        }
        releaseTombstonesIfAlone();
        roleListener.run();
        events.logChanged(this);
    }

    /** Only as far as compaction has got, since a replica may be added that copies the values beyond. */
    private void releaseTombstonesIfAlone() {
        if (policy.log().compaction().enabled()) {
            long compactedOffset = log.compactedOffset();
            if (state.replicas().size() == 1) {
                log.allowTombstoneRemovalBelow(compactedOffset);
            }
        }
    }

    /**
     * Changes of metadata come one at a time. If this one ends a leadership, the caller is to run what is added to
     * {@code toTell}.
     */
    void update(PartitionState next, PartitionPolicy nextPolicy, List<Runnable> toTell) {
        synchronized (this) {
            // First, so that a stream which finds its epoch in the state also finds a log that has stopped growing.
            if (state.leaderEpoch() != next.leaderEpoch()) {
                toTell.addAll(resign(noLongerLeader()));
            }
            mayHaveLapsed |= next.partitionEpoch() > state.partitionEpoch() + 1;
            state = next;
            policy = nextPolicy;
            store.open(id, nextPolicy.log());
            releaseTombstonesIfAlone();
        }
        leadIfDue();
        PartitionLeader current = leader;
        if (current != null) {
            current.configure(nextPolicy);
        }
    }

    private synchronized boolean leadIfDue() {
        if (retired || leader != null || truncations > 0 || state.leader() != nodeId) {
            return false;
        }
        var fresh = new PartitionLeader(id, state, log, store, policy);
        // Before anyone can see it, so that no reader meets a high watermark lower than need be. The caller refreshes
        // it again, for what the log does in between.
        fresh.refresh();
        leader = fresh;
        return true;
    }

    private synchronized List<Runnable> resign(Refusal reason) {
        PartitionLeader current = leader;
        List<Runnable> toTell = current == null ? List.of() : current.end(reason);
        leader = null;
        return toTell;
    }

    static Refusal noLongerLeader() {
        return new Refusal(
                Errors.NOT_LEADER_OR_FOLLOWER, "This node no longer leads the partition. Refresh the metadata.");
    }

    /** Ends the replica's part in anything, as when it is dropped or the node stops. The caller runs what it gets. */
    synchronized List<Runnable> retire(Refusal reason) {
        retired = true;
        return resign(reason);
    }

    private boolean follows(int leaderEpoch) {
        return !retired && leader == null && state.leaderEpoch() == leaderEpoch && state.leader() != nodeId;
    }

    /** Makes a change for the leader of this epoch. Returns false, having done nothing, if the epoch is over. */
    synchronized boolean changeAsFollower(int leaderEpoch, Consumer<Log> change) {
        if (!follows(leaderEpoch)) {
            return false;
        }
        change.accept(log);
        return true;
    }

    /** Likewise for a change of the log's end, until whose completion nobody may append. Null if the epoch is over. */
    synchronized @Nullable CompletableFuture<Void> truncateAsFollower(
            int leaderEpoch, Function<Log, CompletableFuture<Void>> change) {
        if (!follows(leaderEpoch)) {
            return null;
        }
        truncations++;
        return change.apply(log);
    }

    /** Called once for each {@link #truncateAsFollower} whose future has completed. */
    void truncationEnded() {
        synchronized (this) {
            truncations--;
        }
        boolean beganToLead = leadIfDue();
        logChanged();
        events.truncationEnded(this, beganToLead);
    }

    synchronized boolean isBeingTruncated() {
        return truncations > 0;
    }

    /** Replaces a damaged log with an empty one, unless the epoch is over. */
    @SuppressWarnings("FutureReturnValueIgnored") // The new log writes nothing until the old one is durably gone.
    synchronized boolean discardAsFollower(int leaderEpoch) {
        if (!follows(leaderEpoch)) {
            return false;
        }
        store.delete(id);
        log = store.open(id, policy.log());
        log.onChange(this::logChanged);
        return true;
    }

    /** Null until the log can no longer change under an epoch before the given one. */
    synchronized @Nullable LogEnd endAsOf(int leaderEpoch) {
        PartitionLeader current = leader;
        if (state.leaderEpoch() < leaderEpoch
                || truncations > 0
                || (current != null && current.epoch() < leaderEpoch)) {
            return null;
        }
        List<EpochStart> starts = log.histories().epochs().starts();
        int lastEpoch = starts.isEmpty() ? -1 : starts.get(starts.size() - 1).epoch();
        return new LogEnd(
                lastEpoch,
                log.endOffset(),
                log.damage() != null,
                log.histories().arePartial());
    }
}
