package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.LocalLogs;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.TopicChange;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.storage.DiskSpace;
import dev.headrace.storage.LogStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node's replicas and leaderships in step with the metadata. Make it once the node has registered, and
 * subscribe it to the {@link Cluster} before anything that looks up leaders. Changes are applied one at a time under its
 * monitor, and then passed to the replication loop; any thread may look things up.
 */
public final class Replicas implements Cluster.Listener, LocalLogs {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    /** The state of one replica's log, for reports. */
    public record Status(
            PartitionId id, long sizeBytes, @Nullable String damage) {}

    private final int nodeId;
    private final LogStore store;
    private final Consumer<String> onStorageFailure;
    private final Mailbox mailbox;
    private final Replicator replicator;
    private final Leftovers leftovers;
    private final Replica.Events events = new Events();
    private final AtomicBoolean failureReported = new AtomicBoolean();
    private final Map<PartitionId, Replica> replicas = new ConcurrentHashMap<>();
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private volatile Runnable onLateLeader = () -> {};
    private volatile @Nullable String failure;
    private boolean stopped;

    /**
     * @param peers those of the replication service
     * @param disk where reads for followers may block
     * @param onStorageFailure runs once, on any thread, if the store or the replicas stop for good
     */
    public Replicas(Cluster cluster, LogStore store, Peers peers, Executor disk, Consumer<String> onStorageFailure) {
        this.nodeId = cluster.localNodeId();
        this.store = store;
        this.onStorageFailure = onStorageFailure;
        this.leftovers = new Leftovers(nodeId, store);
        var around = new Surroundings(nodeId, peers, disk);
        this.mailbox = around.mailbox();
        this.replicator = new Replicator(cluster, store, around, replicas::get);
        CompletableFuture<Void> unused = store.whenFailed().thenAccept(this::report);
    }

    /** The latest image that the replicas have been brought in line with. */
    public ClusterImage image() {
        return image;
    }

    /** Null unless this node leads the partition. */
    public @Nullable PartitionLeader leader(PartitionId id) {
        Replica replica = replicas.get(id);
        return replica == null ? null : replica.leader();
    }

    /** Null unless this node is in a rack, and has an in-sync copy of the partition that its leader is feeding. */
    public @Nullable ReadableReplica follower(PartitionId id) {
        Replica replica = replicas.get(id);
        return replica == null ? null : replica.readAsFollower();
    }

    /**
     * A leadership normally begins while the image that grants it is applied. If it first has to wait for a truncation,
     * this runs afterwards, on the replication loop.
     */
    public void onLateLeader(Runnable listener) {
        onLateLeader = listener;
    }

    /** Starts writing what has been appended, and sending it to the followers; see {@link LogStore#submit}. */
    public void submit() {
        mailbox.ring();
        store.submit();
    }

    /** Null unless this node holds a replica of the partition. */
    public @Nullable Status status(PartitionId id) {
        Replica replica = replicas.get(id);
        return replica == null ? null : statusOf(replica);
    }

    public List<Status> statuses() {
        return replicas.values().stream().map(Replicas::statusOf).toList();
    }

    private static Status statusOf(Replica replica) {
        return new Status(replica.id(), replica.log().sizeBytes(), replica.log().damage());
    }

    @Override
    public NodeLoad load() {
        Map<PartitionId, Long> sizes = new LinkedHashMap<>();
        replicas.forEach((id, replica) -> sizes.put(id, replica.log().sizeBytes()));
        DiskSpace space = store.space();
        return new NodeLoad(space.totalBytes(), space.nearlyFull() ? 0 : space.usableBytes(), sizes);
    }

    /** In no order. The future completes on the replication loop. */
    public CompletableFuture<List<ReplicaReport>> reports() {
        return CompletableFuture.supplyAsync(
                () -> replicas.values().stream().map(replicator::report).toList(), mailbox::post);
    }

    /** Why the replicas have stopped for good, or null while they work. */
    public @Nullable String failure() {
        return failure;
    }

    /** Null once every replica here whose partition has a leader is in sync, but for those that are being added. */
    public @Nullable String whyNotCaughtUp() {
        long behind = replicas.values().stream()
                .map(Replica::state)
                .filter(state ->
                        state.hasLeader() && !state.assignment().adding().contains(nodeId))
                .filter(state -> !state.isInSyncAndVerified(nodeId))
                .count();
        return behind == 0 ? null : behind + " of this node's replicas are still catching up.";
    }

    @Override
    public CompletableFuture<Map<PartitionId, LogEnd>> ends(Map<PartitionId, Integer> leaderEpochs) {
        Map<PartitionId, LogEnd> ends = new LinkedHashMap<>();
        leaderEpochs.forEach((id, leaderEpoch) -> {
            Replica replica = replicas.get(id);
            LogEnd end = replica == null || store.failure() != null ? null : replica.endAsOf(leaderEpoch);
            if (end != null) {
                ends.put(id, end);
            }
        });
        return CompletableFuture.completedFuture(ends);
    }

    @Override
    public synchronized void changed(ClusterImage before, ClusterImage after) {
        List<Runnable> toTell = new ArrayList<>();
        if (!stopped) {
            orFail(() -> apply(before, after, toTell));
        }
        if (failure != null) {
            // Clients are still told where their partitions have gone.
            image = after;
        }
        // Only now can a refusal name the new leader (KIP-951).
        toTell.forEach(Runnable::run);
    }

    /** A node that has applied half a change can be trusted with no partition, so it gives them all up. */
    private void orFail(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            String why = "a change of the metadata could not be applied to this node's replicas (" + e + ")";
            LOG.error("This node has stopped serving records; restart it", e);
            failure = why;
            stop();
            report(why);
        }
    }

    private void report(String why) {
        if (failureReported.compareAndSet(false, true)) {
            onStorageFailure.accept(why);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Images share whatever did not change.
    private void apply(ClusterImage before, ClusterImage after, List<Runnable> toTell) {
        List<Replica> changed = new ArrayList<>();
        List<Replica> dropped = new ArrayList<>();
        for (TopicChange change : after.topicChangesSince(before)) {
            if (change.after() != null) {
                follow(change.after(), after, changed, dropped, toTell);
            } else if (change.before() != null) {
                dropAll(change.before(), after, dropped, toTell);
            }
        }
        if (!before.isFormed()) {
            leftovers.find(after);
        } else if (before.settings() != after.settings()) {
            after.topics().forEach(topic -> follow(topic, after, changed, dropped, toTell));
        }
        leftovers.sweep(after);
        image = after;
        mailbox.post(() -> orFail(() -> replicator.see(after, changed, dropped)));
    }

    private void follow(
            Topic topic, ClusterImage next, List<Replica> changed, List<Replica> dropped, List<Runnable> toTell) {
        PartitionPolicy policy = PartitionPolicy.of(topic, next);
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState state = topic.partitions().get(index);
            PartitionId id = topic.partitionId(index);
            Replica known = replicas.get(id);
            boolean unchanged = known != null
                    && known.state().equals(state)
                    && known.policy().equals(policy);
            if (!state.replicas().contains(nodeId)) {
                if (known != null) {
                    toTell.addAll(drop(known, Replica.noLongerLeader(), next, dropped));
                }
            } else if (!unchanged) {
                Replica replica = known != null ? known : new Replica(id, nodeId, state, policy, store, events);
                replica.update(state, policy, toTell);
                replicas.put(id, replica);
                changed.add(replica);
            }
        }
    }

    private void dropAll(Topic deleted, ClusterImage next, List<Replica> dropped, List<Runnable> toTell) {
        for (int index = 0; index < deleted.partitions().size(); index++) {
            Replica replica = replicas.get(deleted.partitionId(index));
            if (replica != null) {
                var reason = new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "The topic has been deleted.");
                toTell.addAll(drop(replica, reason, next, dropped));
            }
        }
    }

    private List<Runnable> drop(Replica replica, Refusal reason, ClusterImage next, List<Replica> dropped) {
        replicas.remove(replica.id());
        List<Runnable> toTell = replica.retire(reason);
        dropped.add(replica);
        leftovers.dropped(replica.id(), next);
        return toTell;
    }

    /** Ends every leadership and stream, and takes up no more. No log is changed once this returns. */
    public synchronized void stop() {
        stopped = true;
        replicas.values()
                .forEach(replica -> replica.retire(Replica.noLongerLeader()).forEach(Runnable::run));
        mailbox.post(replicator::stop);
    }

    private final class Events implements Replica.Events {
        @Override
        public void logChanged(Replica replica) {
            if (replica.log().damage() != null) {
                mailbox.post(() -> replicator.reconcile(replica));
            }
        }

        @Override
        public void truncationEnded(Replica replica, boolean beganToLead) {
            replicator.reconcile(replica);
            if (beganToLead) {
                onLateLeader.run();
            }
        }
    }
}
