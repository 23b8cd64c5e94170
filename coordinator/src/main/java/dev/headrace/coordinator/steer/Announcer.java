package dev.headrace.coordinator.steer;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.TopicChange;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.group.HolderWatch;
import dev.headrace.protocol.Scheduler;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Tells every node who holds the partitions of the {@link Watched} topics, for the groups that this node coordinates.
 * All nodes are told, so a new leader knows already. Without such a topic it does nothing. The coordinator's thread owns it.
 */
public final class Announcer implements HolderWatch {
    /** Takes an announcement to a node's {@link HolderMap}, which may be this node's. */
    public interface Courier {
        /** Completes, on any thread, once the node acts on it, or fails within a bounded time. */
        CompletableFuture<?> deliver(ClusterNode node, Announcement announcement);
    }

    private final int nodeId;
    private final GroupCoordinator coordinator;
    private final Scheduler thread;
    private final Courier courier;
    private final Map<Integer, Bulletin> bulletins = new HashMap<>();
    private ClusterImage image = ClusterImage.EMPTY;
    private Set<Uuid> watched = Set.of();

    public Announcer(int nodeId, GroupCoordinator coordinator, Courier courier) {
        this.nodeId = nodeId;
        this.coordinator = coordinator;
        this.thread = coordinator.thread();
        this.courier = courier;
    }

    /** Takes the latest metadata, and the watched topics. */
    public void follow(ClusterImage next, Set<Uuid> topics) {
        boolean scopeChanged = !topics.equals(watched)
                || !next.groups().equals(image.groups())
                || !next.flowRules().equals(image.flowRules())
                || (Watched.any(next) && next.topicChangesSince(image).stream().anyMatch(Announcer::changesPartitions));
        image = next;
        watched = topics;
        Topic offsets = next.topic(Topic.OFFSETS);
        for (int index = 0; offsets != null && index < offsets.partitions().size(); index++) {
            Bulletin bulletin = bulletinFor(index, offsets.partitions().get(index));
            if (bulletin != null) {
                bulletin.follow(next, topics, scopeChanged);
            }
        }
    }

    private static boolean changesPartitions(TopicChange change) {
        Topic before = change.before();
        Topic after = change.after();
        return before == null
                || after == null
                || before.partitions().size() != after.partitions().size();
    }

    private @Nullable Bulletin bulletinFor(int index, PartitionState state) {
        Bulletin known = bulletins.get(index);
        if (known != null && known.leaderEpoch() != state.leaderEpoch()) {
            bulletins.remove(index);
            known.end();
        }
        return state.leader() != nodeId
                ? null
                : bulletins.computeIfAbsent(index, i -> new Bulletin(i, state.leaderEpoch(), coordinator, courier));
    }

    @Override
    public void changed(String groupId) {
        Bulletin bulletin = Watched.any(image) ? bulletinOf(groupId) : null;
        if (bulletin != null) {
            bulletin.changed(groupId);
        }
    }

    @Override
    public CompletableFuture<Boolean> told(String groupId) {
        var told = new CompletableFuture<Boolean>();
        Runnable await = () -> {
            Bulletin bulletin = bulletinOf(groupId);
            if (bulletin == null) {
                told.complete(false);
            } else {
                bulletin.await(told);
            }
        };
        if (!Tasks.offer(thread, await)) {
            told.complete(false);
        }
        return told;
    }

    public void stop() {
        bulletins.values().forEach(Bulletin::end);
        bulletins.clear();
    }

    private @Nullable Bulletin bulletinOf(String groupId) {
        Topic offsets = image.topic(Topic.OFFSETS);
        return offsets == null
                ? null
                : bulletins.get(GroupCoordinator.partitionFor(
                        groupId, offsets.partitions().size()));
    }
}
