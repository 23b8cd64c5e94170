package dev.headrace.replication;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.TopicChange;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node's logs and leaderships in step with the metadata. Subscribe it to the {@link Cluster} before anything
 * that looks up leaders. Changes are applied one at a time under its monitor; any thread may look things up.
 */
public final class Replicas implements Cluster.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    /** The state of one replica's log, for reports. */
    public record Status(
            PartitionId id, long sizeBytes, @Nullable String damage) {}

    private final int nodeId;
    private final LogStore store;
    private final Consumer<String> onStorageFailure;
    private final AtomicBoolean failureReported = new AtomicBoolean();
    private final Map<PartitionId, Log> logs = new ConcurrentHashMap<>();
    private final Map<PartitionId, PartitionLeader> leaders = new ConcurrentHashMap<>();
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private boolean stopped;

    /** {@code onStorageFailure} runs once, on a storage thread, if the store stops for good. */
    public Replicas(int nodeId, LogStore store, Consumer<String> onStorageFailure) {
        this.nodeId = nodeId;
        this.store = store;
        this.onStorageFailure = onStorageFailure;
    }

    /** The latest image whose leaderships have all been taken up. */
    public ClusterImage image() {
        return image;
    }

    /** Null unless this node leads the partition. */
    public @Nullable PartitionLeader leader(PartitionId id) {
        return leaders.get(id);
    }

    /** Starts writing what has been appended; see {@link LogStore#submit}. */
    public void submit() {
        store.submit();
    }

    /** Null unless this node holds a replica of the partition. */
    public @Nullable Status status(PartitionId id) {
        Log log = logs.get(id);
        return log == null ? null : new Status(id, log.sizeBytes(), log.damage());
    }

    public List<Status> statuses() {
        List<Status> all = new ArrayList<>();
        logs.forEach((id, log) -> all.add(new Status(id, log.sizeBytes(), log.damage())));
        return all;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Images share whatever did not change.
    public synchronized void changed(ClusterImage before, ClusterImage after) {
        if (stopped) {
            return;
        }
        for (TopicChange change : after.topicChangesSince(before)) {
            if (change.after() != null) {
                follow(change.after(), after);
            } else if (change.before() != null) {
                drop(change.before(), after);
            }
        }
        if (!before.isFormed()) {
            sweep(after);
        } else if (before.settings() != after.settings()) {
            after.topics().forEach(topic -> follow(topic, after));
        }
        image = after;
    }

    private void follow(Topic topic, ClusterImage next) {
        PartitionPolicy policy = PartitionPolicy.of(topic, next);
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState state = topic.partitions().get(index);
            if (state.replicas().contains(nodeId)) {
                follow(topic.partitionId(index), state, policy);
            }
        }
    }

    private void follow(PartitionId id, PartitionState state, PartitionPolicy policy) {
        Log log = store.open(id, policy.log());
        if (logs.put(id, log) == null) {
            log.onChange(() -> logChanged(id));
            log.allowTombstoneRemovalBelow(Long.MAX_VALUE);
        }
        PartitionLeader current = leaders.get(id);
        if (current != null && current.epoch() == state.leaderEpoch()) {
            current.configure(policy);
            return;
        }
        resign(id, noLongerLeader());
        if (state.leader() == nodeId) {
            var leader = new PartitionLeader(id, state.leaderEpoch(), log, store, policy);
            // Before anyone can see it, so that no reader meets a high watermark lower than the last one;
            // and again after, for what the log did in between.
            leader.refresh();
            leaders.put(id, leader);
            leader.refresh();
        }
    }

    private void logChanged(PartitionId id) {
        PartitionLeader leader = leaders.get(id);
        if (leader != null) {
            leader.refresh();
        }
        String failure = store.failure();
        if (failure != null && failureReported.compareAndSet(false, true)) {
            onStorageFailure.accept(failure);
        }
    }

    private void resign(PartitionId id, Refusal reason) {
        PartitionLeader leader = leaders.remove(id);
        if (leader != null) {
            leader.end(reason);
        }
    }

    private static Refusal noLongerLeader() {
        return new Refusal(
                Errors.NOT_LEADER_OR_FOLLOWER, "This node no longer leads the partition. Refresh the metadata.");
    }

    private void drop(Topic topic, ClusterImage next) {
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionId id = topic.partitionId(index);
            resign(id, new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "The topic has been deleted."));
            if (logs.remove(id) != null) {
                deleteIfKnownDeleted(id, next);
            }
        }
    }

    /** Finishes deletions that a crash interrupted. */
    private void sweep(ClusterImage first) {
        for (PartitionId id : List.copyOf(store.logIds())) {
            if (!logs.containsKey(id)) {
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

    /** Ends every leadership, and takes up no more. */
    public synchronized void stop() {
        stopped = true;
        List.copyOf(leaders.keySet()).forEach(id -> resign(id, noLongerLeader()));
    }
}
