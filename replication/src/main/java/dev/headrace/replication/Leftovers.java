package dev.headrace.replication;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.LogStore;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the logs of which this node is no longer a replica. Every image that it sees has this run's registration, so
 * none is older than a log. The monitor of {@link Replicas} guards it.
 */
final class Leftovers {
    private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

    private final int nodeId;
    private final LogStore store;
    private final Set<PartitionId> kept = new LinkedHashSet<>();

    Leftovers(int nodeId, LogStore store) {
        this.nodeId = nodeId;
        this.store = store;
    }

    /** The image has just taken the replica from this node. */
    void dropped(PartitionId id, ClusterImage image) {
        if (mayTouchFiles(image) && (image.partition(id) != null || image.wasDeleted(id.topicId()))) {
            delete(id);
        } else {
            warnOfKeeping(id);
        }
    }

    /** Looks for what was dropped while this node was away, or whose deletion a crash interrupted. */
    void find(ClusterImage first) {
        kept.addAll(store.logIds());
        sweep(first);
        kept.forEach(Leftovers::warnOfKeeping);
    }

    /**
     * Nobody here saw why these were dropped, and the metadata may have been restored from an older copy. So each stays
     * until its partition is seen to work without it.
     */
    void sweep(ClusterImage image) {
        kept.removeIf(id -> {
            PartitionState state = image.partition(id);
            if (state != null && state.replicas().contains(nodeId)) {
                return true;
            }
            boolean needless = state == null
                    ? image.wasDeleted(id.topicId())
                    : state.hasLeader() && state.inSync().size() >= state.minInSync();
            if (needless && mayTouchFiles(image)) {
                delete(id);
                return true;
            }
            return false;
        });
    }

    /** A node that was given up on may hold the only copy of something. */
    private boolean mayTouchFiles(ClusterImage image) {
        Departure departure = image.departure(nodeId);
        return departure == null || departure.reason() == Departure.Reason.REMOVED;
    }

    private static void warnOfKeeping(PartitionId id) {
        LOG.warn("The records of partition {} are kept but not served: the metadata does not list it here.", id);
    }

    private void delete(PartitionId id) {
        CompletableFuture<Void> unused = store.delete(id).exceptionally(failure -> {
            LOG.warn("The files of partition {} stay until the next start: {}", id, failure.getMessage());
            return null;
        });
    }
}
