package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.LocalLogs;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.TopicChange;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.peer.Peers;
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
    private final Replica.Events events = new Events();
    private final AtomicBoolean failureReported = new AtomicBoolean();
    private final Map<PartitionId, Replica> replicas = new ConcurrentHashMap<>();
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private volatile Runnable onLateLeader = () -> {};
    private boolean stopped;

    /**
     * @param peers those of the replication service
     * @param disk where reads for followers may block
     * @param onStorageFailure runs once, on a storage thread, if the store stops for good
     */
    public Replicas(Cluster cluster, LogStore store, Peers peers, Executor disk, Consumer<String> onStorageFailure) {
        this.nodeId = cluster.localNodeId();
        this.store = store;
        this.onStorageFailure = onStorageFailure;
        var around = new Surroundings(nodeId, peers, disk);
        this.mailbox = around.mailbox();
        this.replicator = new Replicator(cluster, store, around, replicas::get);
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

    /** In no order. The future completes on the replication loop. */
    public CompletableFuture<List<ReplicaReport>> reports() {
        return CompletableFuture.supplyAsync(
                () -> replicas.values().stream().map(replicator::report).toList(), mailbox::post);
    }

    /** Null once every replica here whose partition has a leader is in sync. */
    public @Nullable String whyNotCaughtUp() {
        long behind = replicas.values().stream()
                .map(Replica::state)
                .filter(state -> state.hasLeader())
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
    @SuppressWarnings("ReferenceEquality") // Images share whatever did not change.
    public synchronized void changed(ClusterImage before, ClusterImage after) {
        if (stopped) {
            return;
        }
        List<Replica> changed = new ArrayList<>();
        List<Replica> dropped = new ArrayList<>();
        List<Runnable> toTell = new ArrayList<>();
        for (TopicChange change : after.topicChangesSince(before)) {
            if (change.after() != null) {
                follow(change.after(), after, changed, toTell);
            } else if (change.before() != null) {
                drop(change.before(), after, dropped);
            }
        }
        if (!before.isFormed()) {
            sweep(after);
        } else if (before.settings() != after.settings()) {
            after.topics().forEach(topic -> follow(topic, after, changed, toTell));
        }
        image = after;
        mailbox.post(() -> replicator.see(after, changed, dropped));
        // Only now can a refusal name the new leader (KIP-951).
        toTell.forEach(Runnable::run);
    }

    private void follow(Topic topic, ClusterImage next, List<Replica> changed, List<Runnable> toTell) {
        PartitionPolicy policy = PartitionPolicy.of(topic, next);
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState state = topic.partitions().get(index);
            PartitionId id = topic.partitionId(index);
            Replica known = replicas.get(id);
            boolean unchanged = known != null
                    && known.state().equals(state)
                    && known.policy().equals(policy);
            if (state.replicas().contains(nodeId) && !unchanged) {
                Replica replica = known != null ? known : new Replica(id, nodeId, state, policy, store, events);
                replica.update(state, policy, toTell);
                replicas.put(id, replica);
                changed.add(replica);
            }
        }
    }

    private void drop(Topic topic, ClusterImage next, List<Replica> dropped) {
        for (int index = 0; index < topic.partitions().size(); index++) {
            Replica replica = replicas.remove(topic.partitionId(index));
            if (replica != null) {
                replica.retire(new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "The topic has been deleted."));
                dropped.add(replica);
                deleteIfKnownDeleted(replica.id(), next);
            }
        }
    }

    /** Finishes deletions that a crash interrupted, or that happened while this node was away. */
    private void sweep(ClusterImage first) {
        for (PartitionId id : List.copyOf(store.logIds())) {
            if (!replicas.containsKey(id)) {
                deleteIfKnownDeleted(id, first);
            }
        }
    }

    private void deleteIfKnownDeleted(PartitionId id, ClusterImage known) {
        if (!known.wasDeleted(id.topicId())) {
            LOG.warn("The records of partition {} are kept but not served: the metadata does not list it here.", id);
            return;
        }
        CompletableFuture<Void> unused = store.delete(id).exceptionally(failure -> {
            LOG.warn("The files of deleted partition {} stay until the next start: {}", id, failure.getMessage());
            return null;
        });
    }

    /** Ends every leadership and stream, and takes up no more. No log is changed once this returns. */
    public synchronized void stop() {
        stopped = true;
        replicas.values().forEach(replica -> replica.retire(Replica.noLongerLeader()));
        mailbox.post(replicator::stop);
    }

    private final class Events implements Replica.Events {
        @Override
        public void logChanged(Replica replica) {
            if (replica.log().damage() != null) {
                mailbox.post(() -> replicator.reconcile(replica));
            }
            String failure = store.failure();
            if (failure != null && failureReported.compareAndSet(false, true)) {
                onStorageFailure.accept(failure);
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
